// The theme, keys and pickers. Everything else is plain links and forms.
"use strict";

// Airflow shows us in a frame of its own origin, and marks its theme with a class.
const airflow = window.frameElement?.ownerDocument.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function followTheme() {
  const chosen = airflow ? airflow.className : localStorage.getItem("theme");
  const isDark = /dark/.test(chosen) || (!/light/.test(chosen) && systemIsDark.matches);
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  dispatchEvent(new Event("theme"));
}
followTheme();
document.documentElement.classList.toggle("framed", Boolean(airflow));
systemIsDark.addEventListener("change", followTheme);
if (airflow) new MutationObserver(followTheme).observe(airflow, { attributeFilter: ["class"] });

// A second press while the first is on its way must not decide again.
let isSending = false;
addEventListener("submit", (event) => {
  if (isSending) event.preventDefault();
  else isSending = event.target.method === "post";
});
addEventListener("pageshow", () => {
  isSending = false;
  window.focus();
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const picker = event.target.closest("[data-source]");
  if (picker) return steer(picker, event);
  if (event.repeat && event.key === "Enter") return event.preventDefault();
  if (event.repeat || event.target.matches("input:not([type=checkbox]), select")) return;
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  const key = event.key.length > 1 ? event.key : event.key.toLowerCase();
  const control = [...document.querySelectorAll("[data-key]")].find((c) => c.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  if (control.type === "search") control.focus();
  else control.click();
});

addEventListener("input", (event) => {
  const picker = event.target.closest("[data-source]");
  if (picker) picker.search = search(picker, event.target.value);
  else if (event.target.form?.matches("[data-live]")) event.target.form.requestSubmit();
});

async function search(picker, typed) {
  await new Promise((resume) => setTimeout(resume, 80));
  const isCurrent = () => picker.querySelector("input").value === typed;
  const choices = picker.querySelector(".choices");
  if (!isCurrent()) return;
  if (!typed.trim()) return choices.replaceChildren();
  const address = new URL(picker.dataset.source, location);
  address.searchParams.set("q", typed);
  const answer = await fetch(address).catch(() => null);
  const html = answer?.ok && (await answer.text());
  if (!isCurrent()) return;
  if (html) choices.innerHTML = html; // from our template, which escapes
  else choices.textContent = "The search failed; reload the page.";
  if (picker.dataset.action) for (const each of choices.children) each.formAction = picker.dataset.action;
}

async function steer(picker, event) {
  const stops = [...picker.querySelectorAll("input, button")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    // From the field, the first choice counts as chosen already.
    const at = Math.max(stops.indexOf(event.target), step > 0 ? 1 : 0);
    stops[Math.min(at + step, stops.length - 1)]?.focus();
  } else if (event.key === "Escape") {
    stops[0].value = "";
    picker.querySelector(".choices").replaceChildren();
    event.target.blur();
  } else if (event.key === "Enter" && event.target === stops[0]) {
    event.preventDefault();
    await picker.search;
    picker.querySelector("button")?.click();
  }
}

addEventListener("click", (event) => {
  const control = event.target.closest("a, button");
  if (!control) return;
  if (control.dataset.twice && (control.textContent !== control.dataset.twice || event.detail > 1)) {
    // Airflow's frame allows no dialogue. The second half of a double click confirms nothing.
    event.preventDefault();
    control.textContent = control.dataset.twice;
  } else if ("dismiss" in control.dataset) {
    control.parentElement.remove();
  } else if ("back" in control.dataset) {
    history.back();
  } else if (airflow && "airflow" in control.dataset && !event.ctrlKey && !event.metaKey) {
    // Airflow's own router shows the page, rather than a second Airflow inside the frame.
    event.preventDefault();
    parent.history.pushState(null, "", control.href);
    parent.dispatchEvent(new PopStateEvent("popstate"));
  }
});
