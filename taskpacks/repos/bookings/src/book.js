import { invalidFields } from "./validate.js";

/** Adds the booking to the diary, and gives the HTTP response. */
export function book(diary, request) {
  const invalid = invalidFields(request);
  if (invalid.length > 0) return { status: 400, body: { invalid } };
  const { name, guests, date, note = "" } = request;
  diary.push({ name: name.trim(), guests, date, note });
  return { status: 201, body: { id: diary.length } };
}
