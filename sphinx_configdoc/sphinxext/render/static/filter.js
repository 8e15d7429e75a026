// The filter. Without it the page is whole, and shows no bar.
(() => {
  "use strict";
  const SCOPES = ["cross-cutting", "component"];
  const SCOPE_SECTION = /-(?:cross-cutting|component)(?:-\d+)?$/;
  const LONG_LIST = 100;
  const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, key) => values[key]);

  class Filter {
    constructor(bar, entries, position) {
      this.bar = bar;
      this.key = position ? `filter${position + 1}` : "filter";
      this.input = bar.querySelector("input[type=search]");
      this.boxes = [...bar.querySelectorAll("input[type=checkbox]")];
      this.status = bar.querySelector("[role=status]");
      this.entries = entries.map((element) => ({ element, ...searchText(element), sections: sectionsOf(element) }));
      this.sections = new Set(this.entries.flatMap((entry) => entry.sections));
      bar.addEventListener("input", () => this.update());
      if (entries.length > LONG_LIST) this.deferWhileTyping();
      // Themes bind keys of their own, such as "/" and the arrows.
      bar.addEventListener("keydown", (event) => event.stopPropagation());
      bar.hidden = false;
      this.readAddress();
    }

    // A deferred entry has a guessed height, which would make a jump down the page miss its target.
    deferWhileTyping() {
      let isDeferred = false;
      const defer = (wanted) => {
        if (wanted === isDeferred) return;
        isDeferred = wanted;
        for (const { element } of this.entries) element.classList.toggle("configdoc-deferred", wanted);
      };
      this.input.addEventListener("input", () => defer(true));
      this.input.addEventListener("blur", () => defer(false));
      for (const name of ["scroll", "popstate"]) addEventListener(name, () => defer(false));
    }

    box(name) {
      return this.boxes.find((box) => box.name === name);
    }

    readAddress() {
      const query = new URLSearchParams(location.search);
      const flipped = (query.get(`${this.key}-toggle`) ?? "").split(",");
      this.input.value = query.get(this.key) ?? "";
      for (const box of this.boxes) box.checked = box.defaultChecked !== flipped.includes(box.name);
      this.apply();
    }

    update() {
      this.apply();
      const address = new URL(location.href);
      const flipped = this.boxes.filter((box) => box.checked !== box.defaultChecked).map((box) => box.name);
      for (const [key, value] of [[this.key, this.input.value], [`${this.key}-toggle`, flipped.join(",")]]) {
        if (value) address.searchParams.set(key, value);
        else address.searchParams.delete(key);
      }
      // On a reload, an anchor that the filter hides would clear the filter.
      if (this.hides(targetOf(address.hash))) address.hash = "";
      history.replaceState(history.state, "", address);
    }

    apply() {
      const terms = termsOf(this.input.value);
      const pasted = beforeValue(this.input.value);
      const scopesOff = SCOPES.filter((scope) => this.box(scope)?.checked === false);
      const hidesDeprecated = this.box("hide-deprecated")?.checked;
      const occupied = new Set();
      let shown = 0;
      for (const { element, plain, dotted, lines, sections } of this.entries) {
        const matches =
          (lines.includes(pasted) || terms.every((term) => (term.includes(".") ? dotted : plain).includes(term))) &&
          !scopesOff.includes(element.dataset.scope) &&
          !(hidesDeprecated && element.dataset.deprecated);
        if (element.hidden === matches) element.hidden = !matches;
        if (matches) {
          shown += 1;
          for (const section of sections) occupied.add(section);
        }
      }
      for (const section of this.sections) section.hidden = !occupied.has(section);
      this.status.textContent = fill(this.status.dataset.template, { shown, total: this.entries.length });
    }

    hides(target) {
      const holder = target?.closest(".configdoc-entry[hidden], .configdoc-section[hidden]");
      return Boolean(holder) && (this.sections.has(holder) || this.entries.some((entry) => entry.element === holder));
    }

    reveal(target) {
      if (!this.hides(target)) return;
      this.input.value = "";
      for (const box of this.boxes) box.checked = box.defaultChecked;
      this.update();
      history.replaceState({ ...history.state, configdocRevealed: true }, "");
      target.scrollIntoView({ behavior: "instant" });
    }

    // Forward to a revealed entry. The place that the browser kept may be one from the filtered page.
    followHistory() {
      const target = targetOf(location.hash);
      const wasHidden = this.hides(target);
      this.readAddress();
      if (!wasHidden || !history.state?.configdocRevealed) return;
      requestAnimationFrame(() => target.scrollIntoView({ behavior: "instant" }));
    }
  }

  // One spelling for "max-autotune" and "max_autotune", and for both kinds of quotes.
  function normalized(text) {
    return text.toLowerCase().replace(/\b-\b/g, "_").replace(/["‘’“”]/g, "'").replace(/\s+/g, " ");
  }

  // Of a pasted line such as `export NAME=1` or `--name=1`, only the name can be found.
  function termsOf(query) {
    const name = /^\s*(?:(?:export|env|set) +)?([^\s=]+)\s*=/.exec(query)?.[1] ?? query;
    const terms = normalized(name).split(" ");
    return terms.map((term) => term.replace(/^(?:--|\$\{?)(\w+)\}?$/, "$1")).filter(Boolean);
  }

  // A copied line up to its last "=", so that it finds its entry with another value too. Pasting drops line breaks.
  function beforeValue(line) {
    return line.replace(/\s+/g, "").replace(/=[^=]*$/, "=");
  }

  // The module's name is in every signature, so it counts only for a term with a dot in it.
  function searchText(entry) {
    const [signature, body] = entry.querySelector("dl").children;
    const parts = [...signature.childNodes].filter((part) => !part.matches?.("a"));
    const unprefixed = parts.filter((part) => !part.matches?.(".sig-prename"));
    const textOf = (nodes) => nodes.map((node) => node?.textContent ?? "").join("");
    const groups = sectionsOf(entry).filter((section) => !SCOPE_SECTION.test(section.id));
    const titles = groups.map((section) => section.querySelector("h1, h2, h3, h4, h5, h6, .rubric"));
    const rest = `${textOf([body])} ${textOf(titles)} ${entry.dataset.declared ?? ""}`;
    const setter = entry.dataset.path ?? entry.dataset.python?.split("=")[0] ?? "";
    return {
      lines: [entry.dataset.python, entry.dataset.file, entry.dataset.shell].filter(Boolean).map(beforeValue),
      plain: normalized(`${textOf(unprefixed)} ${rest}`),
      dotted: normalized(`${textOf(parts)} ${rest} ${setter}`),
    };
  }

  function sectionsOf(element) {
    const section = element.parentElement.closest(".configdoc-section");
    return section ? [section, ...sectionsOf(section)] : [];
  }

  function targetOf(hash) {
    try {
      return document.getElementById(decodeURIComponent(hash.slice(1)));
    } catch {
      return null; // a stray "%"
    }
  }

  function setUpFilters() {
    const groups = [];
    // In document order, because a single-page build repeats the numbers of its pages.
    for (const element of document.querySelectorAll(".configdoc-filter, .configdoc-entry")) {
      const open = groups.at(-1);
      if (element.matches(".configdoc-filter")) groups.push({ bar: element, entries: [] });
      else if (open && belongsTo(open, element)) open.entries.push(element);
    }
    const filters = groups.map(({ bar, entries }, position) => new Filter(bar, entries, position));
    // Only once a link has been followed, so that the place it was followed from keeps its filter.
    const reveal = () => filters.forEach((filter) => filter.reveal(targetOf(location.hash)));
    addEventListener("hashchange", reveal);
    addEventListener("popstate", () => filters.forEach((filter) => filter.followHistory()));
    reveal();
  }

  function belongsTo({ bar, entries }, entry) {
    return bar.dataset.reference === entry.dataset.reference && entries.length < bar.dataset.size;
  }

  setUpFilters();
})();
