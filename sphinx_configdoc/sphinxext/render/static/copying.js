// The copy buttons. Without them the page is whole.
(() => {
  "use strict";
  const words = JSON.parse(document.currentScript.dataset.words);
  const LABELS = { python: "py", file: "cfg", shell: "sh" };
  const MILLISECONDS_SHOWN = 5000;
  const announcer = Object.assign(document.createElement("div"), { className: "configdoc-announcer" });
  let timer;

  // A function, because `$` has a meaning in a replacement text.
  const fill = (template, text) => template.replace(/\{\w+\}/, () => text);

  function forget() {
    clearTimeout(timer);
    announcer.textContent = "";
    document.querySelector(".configdoc-copied")?.classList.remove("configdoc-copied");
  }

  async function copy(button, line) {
    forget();
    try {
      await navigator.clipboard.writeText(line);
    } catch {
      prompt(words.failed, line); // plain http, or a refusal
      return;
    }
    announcer.textContent = fill(words.copied, line);
    button.classList.add("configdoc-copied");
    timer = setTimeout(forget, MILLISECONDS_SHOWN);
  }

  function newButton(entry, kind) {
    const line = entry.dataset[kind];
    const name = entry.querySelector("dt .sig-name") ?? entry.querySelector("dt");
    const label = fill(words[kind], name.textContent.trim());
    const button = Object.assign(document.createElement("button"), { type: "button", title: `${label}\n${line}` });
    button.className = "configdoc-copy";
    button.dataset.label = LABELS[kind];
    button.setAttribute("aria-label", label);
    button.addEventListener("click", () => copy(button, line));
    return button;
  }

  announcer.setAttribute("aria-live", "polite");
  document.body.append(announcer);
  for (const entry of document.querySelectorAll(".configdoc-entry:is([data-python], [data-file], [data-shell])")) {
    const buttons = Object.assign(document.createElement("span"), { className: "configdoc-buttons" });
    const kinds = Object.keys(LABELS).filter((kind) => entry.dataset[kind]);
    buttons.append(...kinds.map((kind) => newButton(entry, kind)));
    entry.append(buttons);
  }
})();
