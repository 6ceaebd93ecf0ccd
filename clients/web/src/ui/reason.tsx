/** Ends a sentence with somebody's own words, if they gave any. */
export function Reason({ text }: { text: string }) {
  if (!text) return null;
  return (
    <>
      : <bdi class="reason">{text}</bdi>
    </>
  );
}
