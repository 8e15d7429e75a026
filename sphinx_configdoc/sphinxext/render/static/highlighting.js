// Sphinx marks a word that was searched for only within one text node, and <wbr> splits a long name into several.
(() => {
  "use strict";
  const sought = localStorage.getItem("sphinx_highlight_terms") || new URLSearchParams(location.search).get("highlight");
  const terms = sought?.toLowerCase().match(/\S+/g);
  if (!terms) return;
  for (const word of document.querySelectorAll(":is(.configdoc-entry, .configdoc-listing) span.pre")) {
    const text = word.textContent;
    if (word.querySelector("wbr") && terms.some((term) => text.toLowerCase().includes(term))) word.textContent = text;
  }
})();
