// Every page works without this. It adds the reader's zone, running totals and keys.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `crossfoot-zone=${encodeURIComponent(zone)}; path=/; max-age=31536000; samesite=lax`;

// What is typed in one form is still there after another is sent, or a list is paged. It goes with the tab.
const draftName = (field) => [field.form.elements.token.value.slice(0, 8), location.pathname, field.form.elements.form.value, field.dataset.draft].join(" ");
for (const field of all("[name=reason], [name=text]")) {
  field.value ||= sessionStorage.getItem(draftName(field)) ?? "";
  field.addEventListener("input", () => sessionStorage.setItem(draftName(field), field.value));
}

// A second click must not record a second comment. Going back to a page makes its forms usable again.
let isSending = false;
addEventListener("pageshow", () => (isSending = false));
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  const unsent = all("input[type=file]").find((input) => input.files.length && input.form !== event.target);
  if (unsent) {
    unsent.setCustomValidity("This file is not attached yet. Add it to the history first.");
    unsent.reportValidity();
    unsent.form.querySelector("button").onclick = () => unsent.dispatchEvent(new Event("change"));
  }
  if (isSending || unsent) return event.preventDefault();
  all("[name=reason], [name=text]", event.target).forEach((field) => sessionStorage.removeItem(draftName(field)));
  isSending = true;
  setTimeout(() => (isSending = false), 15000);
});

for (const input of all("input[data-largest]")) {
  input.addEventListener("change", () => {
    const largest = Number(input.dataset.largest);
    input.setCustomValidity(input.files[0]?.size > largest ? `A file may be at most ${largest / 2 ** 20} MB.` : "");
    input.reportValidity();
  });
}

document.getElementById("month")?.addEventListener("change", () => (document.getElementById("day").value = ""));

function countTicks(form) {
  const boxes = all("input[name=choice]", form);
  const tickAll = form.querySelector("[data-tick-all]");
  if (!tickAll) return;
  const show = () => {
    const ticked = boxes.filter((box) => box.checked).length;
    form.querySelector("[data-tick-count]").textContent = `${ticked || "None"} ticked`;
    form.classList.toggle("is-idle", !ticked);
    tickAll.checked = ticked === boxes.length;
    tickAll.indeterminate = ticked > 0 && ticked < boxes.length;
  };
  tickAll.hidden = false;
  tickAll.addEventListener("change", () => boxes.forEach((box) => (box.checked = tickAll.checked)));
  form.addEventListener("change", show);
  show();
}

// Amounts stay whole numbers of any size, and reach the formatter as text.
function moneyOf({ currency, locale, places }) {
  const digits = Number(places);
  const style = /^[A-Z]{3}$/.test(currency) ? { style: "currency", currency } : {};
  const format = new Intl.NumberFormat(locale, { ...style, minimumFractionDigits: digits, maximumFractionDigits: digits });
  return (minor) => format.format(`${minor}e-${digits}`);
}

function watchTheDifference(form) {
  for (const search of all("[data-narrow]", form)) {
    // Signs, accents and marks are left out, since -45.00 is shown as -£45.00, and an apostrophe is typed in two ways.
    const plain = (text) => text.toLowerCase().normalize("NFD").replace(/[^\p{L}\p{N}\s]/gu, "");
    search.hidden = false;
    search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
    search.addEventListener("input", () => {
      const words = plain(search.value).split(/\s+/);
      for (const item of all("[data-item]", search.parentElement)) {
        // What is ticked stays in sight, since it is part of the match.
        item.hidden = !item.querySelector(":checked") && !words.every((word) => plain(item.textContent).includes(word));
      }
    });
  }
  document.querySelector("[data-keeps-ticks]")?.addEventListener("formdata", (event) => {
    for (const box of all("[data-side]:checked", form)) event.formData.append("item", box.value);
  });
  const sums = form.querySelector("[data-sums]");
  if (!sums) return;
  const money = moneyOf(form.dataset);
  const total = (side) => all(`[data-side=${side}]:checked`, form).reduce((sum, box) => sum + BigInt(box.dataset.minor), 0n);
  const show = () => {
    const figures = { source: total("source"), target: total("target") };
    figures.difference = figures.source - figures.target;
    for (const cell of all("[data-sum]", sums)) cell.textContent = money(figures[cell.dataset.sum]);
    const isTicked = form.querySelector("[data-side]:checked");
    sums.querySelector("[data-sum=difference]").className = figures.difference ? "warn" : isTicked ? "good" : "";
    form.classList.toggle("is-idle", !isTicked);
    form.elements.reason.required = figures.difference !== 0n;
  };
  sums.hidden = false;
  form.addEventListener("change", show);
  show();
}

function takeKeys(cards) {
  addEventListener("keydown", (event) => {
    const card = event.target.closest("[data-suggestion]");
    if (event.key === "Escape") card?.focus();
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
    const place = cards.indexOf(card);
    // A key that is held down must not decide on the next suggestion too.
    const press = (action) => !event.repeat && card?.querySelector(`button[value=${action}]`)?.click();
    const act = {
      j: () => cards[Math.min(place + 1, cards.length - 1)].focus(),
      k: () => cards[Math.max(place - 1, 0)].focus(),
      c: () => press("confirm"),
      r: () => press("reject"),
    }[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  });
  if (!document.querySelector("[role=alert]")) cards.find((card) => `#${card.id}` === location.hash)?.focus();
}

all("[data-ticks]").forEach(countTicks);
all("[data-by-hand]").forEach(watchTheDifference);
if (all("[data-suggestion]").length) takeKeys(all("[data-suggestion]"));
