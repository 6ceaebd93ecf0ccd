/** For a message field that the API always sets, although protobuf cannot say so. */
export function present<T>(field: T | undefined): T {
  if (field === undefined) throw new Error("the server's answer is incomplete");
  return field;
}
