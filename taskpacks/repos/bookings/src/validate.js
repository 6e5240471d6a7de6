/** The names of the fields that break the rules in the README. */
export function invalidFields(request) {
  const { name, guests, date, note } = request;
  const invalid = [];
  if (!name || name.length > 60) {
    invalid.push("name");
  }
  if (guests < 0 || guests >= 12) {
    invalid.push("guests");
  }
  if (Number.isNaN(Date.parse(date))) {
    invalid.push("date");
  }
  if (note && note.length >= 200) {
    invalid.push("note");
  }
  return invalid;
}
