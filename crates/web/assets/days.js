// Pages show times in the reader's zone, so a day in a date filter has to be the reader's day too. The server takes a
// bare day as one of UTC; the address therefore gets the first or the last second of the local day instead.

const DAY = /^\d{4}-\d\d-\d\d$/;
/** @type {Record<string, string>} */
const TIME_OF_DAY = { since: "T00:00:00", until: "T23:59:59" };

/** @param {ParentNode} parent */
function dayFields(parent) {
  const inputs = [...parent.querySelectorAll("input")];
  return inputs.filter((input) => input.type === "date" && input.name in TIME_OF_DAY && input.form?.method === "get");
}

/**
 * Gives a filter's bare day as a moment, and anything else as it is.
 * @param {string} name
 * @param {string} value
 */
function asMoment(name, value) {
  const moment = new Date(`${value}${TIME_OF_DAY[name]}`);
  return DAY.test(value) && moment.getTimezoneOffset() ? moment.toISOString().replace(".000", "") : value;
}

/** @param {Date} moment */
function localDay(moment) {
  return new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Shows the address's moments as days in their fields. An address with a bare day, as typed by hand, is replaced. */
function showDays() {
  const address = new URL(location.href);
  for (const field of dayFields(document)) {
    const given = address.searchParams.get(field.name) ?? "";
    const moment = asMoment(field.name, given);
    if (moment !== given) address.searchParams.set(field.name, moment);
    else if (given.includes("T") && !Number.isNaN(Date.parse(given))) field.defaultValue = localDay(new Date(given));
  }
  if (address.search !== location.search) location.replace(address);
}

document.addEventListener("formdata", (event) => {
  const { target, formData } = /** @type {FormDataEvent} */ (event);
  if (!(target instanceof HTMLFormElement)) return;
  for (const field of dayFields(target)) formData.set(field.name, asMoment(field.name, field.value));
});
document.addEventListener("refreshed", showDays);
showDays();
