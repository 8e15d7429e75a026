// The filter and the copy buttons. Without this script the page is whole, and shows neither.
(() => {
  "use strict";
  const words = JSON.parse(document.currentScript.dataset.words);
  const SCOPES = ["cross-cutting", "component"];
  const LONG_LIST = 100;
  const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, key) => values[key]);

  class Filter {
    constructor(bar, entries, position) {
      this.bar = bar;
      this.key = position ? `filter${position + 1}` : "filter";
      this.input = bar.querySelector("input[type=search]");
      this.boxes = [...bar.querySelectorAll("input[type=checkbox]")];
      this.status = bar.querySelector("[role=status]");
      this.entries = entries.map((element) => ({ element, text: searchText(element), sections: sectionsOf(element) }));
      this.sections = new Set(this.entries.flatMap((entry) => entry.sections));
      bar.addEventListener("input", () => this.update());
      if (entries.length > LONG_LIST) {
        const defer = () => entries.forEach((element) => element.classList.add("configdoc-deferred"));
        bar.addEventListener("focusin", defer, { once: true });
      }
      // Themes bind keys of their own, such as "/" and the arrows.
      bar.addEventListener("keydown", (event) => event.stopPropagation());
      bar.hidden = false;
      this.readAddress();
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
      const terms = this.input.value.toLowerCase().split(/\s+/).filter(Boolean);
      const scopesOff = SCOPES.filter((scope) => this.box(scope)?.checked === false);
      const hidesDeprecated = this.box("hide-deprecated")?.checked;
      const occupied = new Set();
      let shown = 0;
      for (const { element, text, sections } of this.entries) {
        const matches =
          terms.every((term) => (term.includes(".") ? text.dotted : text.plain).includes(term)) &&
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
      target.scrollIntoView();
    }
  }

  // The module's name is in every signature, so it counts only for a term with a dot in it.
  function searchText(entry) {
    const name = entry.querySelector(".sig-name").textContent;
    const plain = `${name} ${entry.querySelector("dd").textContent}`.replace(/\s+/g, " ").toLowerCase();
    return { plain, dotted: (entry.querySelector(".sig-prename")?.textContent.toLowerCase() ?? "") + plain };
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
      else if (open?.bar.dataset.reference === element.dataset.reference && open.entries.length < open.bar.dataset.size) {
        open.entries.push(element);
      }
    }
    const filters = groups.map(({ bar, entries }, position) => new Filter(bar, entries, position));
    const reveal = (hash) => filters.forEach((filter) => filter.reveal(targetOf(hash)));
    addEventListener("hashchange", () => reveal(location.hash));
    addEventListener("popstate", () => filters.forEach((filter) => filter.readAddress()));
    document.addEventListener("click", (event) => {
      const link = event.target.closest("a[href]");
      if (link?.hash && link.pathname === location.pathname) reveal(link.hash);
    });
    reveal(location.hash);
  }

  function setUpCopying() {
    const announcer = Object.assign(document.createElement("span"), { className: "configdoc-announcer" });
    announcer.setAttribute("aria-live", "polite");
    document.body.append(announcer);

    async function copy(button, line) {
      try {
        await navigator.clipboard.writeText(line);
      } catch {
        prompt(words.failed, line); // plain http, or a refusal
        return;
      }
      announcer.textContent = fill(words.copied, { line });
      button.classList.add("configdoc-copied");
      setTimeout(() => button.classList.remove("configdoc-copied"), 1500);
    }

    for (const entry of document.querySelectorAll(".configdoc-entry")) {
      const name = entry.querySelector(".sig-name").textContent;
      const kinds = ["python", "shell"].filter((kind) => entry.dataset[kind]);
      kinds.forEach((kind, index) => {
        const line = entry.dataset[kind];
        const label = fill(words[kind], { name });
        const button = Object.assign(document.createElement("button"), { type: "button", title: `${label}\n${line}` });
        button.className = "configdoc-copy";
        button.dataset.label = kind === "python" ? "py" : "sh";
        button.setAttribute("aria-label", label);
        button.style.setProperty("--configdoc-place", index);
        button.addEventListener("click", () => copy(button, line));
        entry.querySelector("dd").append(button);
      });
    }
  }

  setUpFilters();
  setUpCopying();
})();
