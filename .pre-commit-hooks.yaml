- id: configdoc-check
  name: configdoc check
  description: Report undescribed options, stale defaults in pages and comments, and broken aliases.
  entry: configdoc check
  language: python
  always_run: true
  pass_filenames: false
- id: configdoc-dump
  name: configdoc dump
  description: Keep the table of options in a README up to date.
  entry: configdoc dump --format table
  language: python
  always_run: true
  pass_filenames: false
