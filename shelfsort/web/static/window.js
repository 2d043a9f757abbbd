// What each window remembers for itself: its page, the decisions made in it, and its ticks.
"use strict";

const recall = (key) => JSON.parse(sessionStorage.getItem(`shelfsort ${key}`));
const remember = (key, value) => sessionStorage.setItem(`shelfsort ${key}`, JSON.stringify(value));

// Airflow's address does not always follow its frame: not after a click on our item in the sidebar,
// nor before a page has loaded whole. So after a reload, go back to the page that was shown.
if (window.frameElement) {
  const [arrival] = parent.performance.getEntriesByType("navigation");
  const isReload = !parent.hasShownShelfsort && arrival?.type === "reload" && arrival.name.includes("/plugin/");
  parent.hasShownShelfsort = true;
  if (isReload && recall("page") && recall("page") !== location.href) location.replace(recall("page"));
  else if (!document.querySelector("[role=alert]")) remember("page", location.href);
}

const made = Number(document.querySelector("[data-made]")?.dataset.made);
if (made) remember("made", [made, ...(recall("made") ?? [])].slice(0, 200));
if (made || document.querySelector("[data-conflict]")) remember("ticks", null);

// Z takes back only what was decided here, though another window may share the login.
const undo = document.querySelector("[data-undoable]");
const own = undo && JSON.parse(undo.dataset.undoable).find(([id]) => recall("made")?.includes(id));
if (own) {
  undo.form.action = undo.form.action.replace(/\d+$/, own[0]);
  undo.nextElementSibling.textContent = own[1];
  undo.dataset.key = "z";
  undo.querySelector("kbd").hidden = false;
}

// Ticks outlast paging and filtering, and so does the release at which the first was made.
const ticked = document.getElementById("ticked");
if (ticked) {
  const boxes = [...document.querySelectorAll("input[form=ticked]")];
  const kept = recall("ticks")?.page === location.pathname ? recall("ticks") : null;
  const names = new Set(kept?.names);
  const release = ticked.elements.seen.value;
  let seen = kept?.seen;

  function show() {
    if (!names.size || !seen) seen = release;
    ticked.elements.seen.value = seen;
    for (const box of boxes) box.checked = names.has(box.value);
    const elsewhere = [...names].filter((name) => !boxes.some((box) => box.value === name));
    const note = document.getElementById("ticks");
    note.hidden = !names.size;
    note.firstElementChild.textContent = `${names.size} ticked${elsewhere.length ? `, ${elsewhere.length} on other pages` : ""}`;
  }
  function keep() {
    show();
    remember("ticks", names.size ? { page: location.pathname, names: [...names], seen } : null);
  }

  for (const box of boxes) {
    box.addEventListener("change", () => {
      if (box.checked) names.add(box.value);
      else names.delete(box.value);
      keep();
    });
  }
  ticked.addEventListener("reset", (event) => {
    event.preventDefault();
    names.clear();
    keep();
  });
  ticked.addEventListener("formdata", ({ formData }) => {
    formData.delete("names");
    for (const name of names) formData.append("names", name);
  });
  addEventListener("pageshow", show);
}
