- id: configdoc-check
  name: configdoc check
  description: Report undescribed options, stale defaults in comments, and broken aliases.
  entry: configdoc check
  language: python
  types: [python]
  pass_filenames: false
