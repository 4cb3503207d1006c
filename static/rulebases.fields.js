// The number in a field. One with data-origin-day holds a day in words, counted from that day.
// It is shared through `window`, since an import would bypass the version in this file's address.

const DAY = 86_400_000;

function numberIn(field) {
  const { originDay, hasYears } = field.dataset;
  if (!originDay) return field.valueAsNumber;
  const origin = new Date(originDay);
  const text = field.value.trim();
  if (/^day /.test(text)) return Number(text.slice(4));
  const year = hasYears ? "" : ` ${origin.getUTCFullYear() + 1}`;
  const time = /^\d{4}-/.test(text) ? Date.parse(text) : Date.parse(`${text}${year} UTC`);
  return text ? Math.round((time - origin) / DAY) : NaN;
}

function write(field, number) {
  const { originDay, hasYears } = field.dataset;
  if (!originDay) {
    field.value = number;
  } else if (hasYears || (number >= 1 && number <= 366)) {
    const day = new Date(Date.parse(originDay) + Math.round(hasYears ? number : Math.min(number, 365)) * DAY);
    const year = hasYears ? "numeric" : undefined;
    field.value = day.toLocaleDateString("en-GB", { day: "numeric", month: "long", year, timeZone: "UTC" });
  } else {
    field.value = `day ${number}`;
  }
}

window.fields = { numberIn, write };
