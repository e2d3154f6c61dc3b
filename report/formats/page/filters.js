"use strict";
const form = document.querySelector("form");
const fields = form.elements;

const steps = [...document.querySelectorAll("tbody tr")].map((row) => {
  const links = [...row.querySelectorAll("a")];
  const receipts = links.map((link) => document.querySelector(link.hash));
  const values = receipts.flatMap((receipt) => [...receipt.querySelectorAll("p, dd")]);
  return {
    row,
    suite: row.parentElement.dataset.suite,
    verdicts: links.map((link) => link.dataset.verdict),
    differing: new Set(links.map((link) => link.textContent)).size > 1,
    troubled: row.querySelector("[data-status=fail], [data-status=inconclusive]") !== null,
    text: [...row.cells, ...values].map((part) => part.textContent.toLowerCase()).join("\n"),
  };
});

function offer(select, values) {
  for (const value of [...new Set(values)].sort()) if (value) select.add(new Option(value, value));
}

function matches(step) {
  const words = fields.words.value.toLowerCase().split(/\s+/);
  return (
    words.every((word) => step.text.includes(word)) &&
    (!fields.suite.value || step.suite === fields.suite.value) &&
    (!fields.verdict.value || step.verdicts.includes(fields.verdict.value)) &&
    (!fields.troubled.checked || step.troubled) &&
    (!fields.differing.checked || step.differing)
  );
}

function filter() {
  for (const step of steps) step.row.hidden = !matches(step);
  fields.count.value = `${steps.filter((step) => !step.row.hidden).length} of ${steps.length} steps`;
}

function markChosen() {
  document.querySelector(".chosen")?.classList.remove("chosen");
  const links = [...document.querySelectorAll("td a")];
  links.find((link) => link.hash === location.hash)?.classList.add("chosen");
}

offer(fields.suite, steps.map((step) => step.suite));
offer(fields.verdict, steps.flatMap((step) => step.verdicts));
fields.differing.parentElement.hidden = steps.every((step) => step.verdicts.length < 2);
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", markChosen);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") location.hash = "closed";
});
form.hidden = false;
filter();
markChosen();
