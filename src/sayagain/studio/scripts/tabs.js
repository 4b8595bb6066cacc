// Tabs, by mouse and by arrow keys. A panel gets the event "shown" when it is opened.

import { byId } from "./page.js";

export function openTab(id) {
  const chosen = byId(`${id}-tab`);
  for (const tab of chosen.parentElement.children) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  byId(id).dispatchEvent(new Event("shown"));
}

for (const tab of document.querySelectorAll("[role=tab]")) {
  tab.addEventListener("click", () => openTab(tab.getAttribute("aria-controls")));
  tab.addEventListener("keydown", (event) => {
    const tabs = [...tab.parentElement.children];
    const at = tabs.indexOf(tab);
    const next = { ArrowRight: (at + 1) % tabs.length, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    tabs.at(next).focus();
    tabs.at(next).click();
  });
}
