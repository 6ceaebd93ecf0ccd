/** Routes live in the fragment, which a browser sends to no server: a join code is a secret. */
export const links = {
  home: "#/",
  newGame: "#/new",
  invite: "#/new?invite",
  enterCode: "#/join",
  game: (id: string) => `#/games/${encodeURIComponent(id)}`,
  review: (id: string, step?: number) => `#/games/${encodeURIComponent(id)}/review${step ? `?step=${step}` : ""}`,
  join: (code: string, gameId: string) => `#/join/${encodeURIComponent(code)}?game=${encodeURIComponent(gameId)}`,
  tournament: (id: string) => `#/tournaments/${encodeURIComponent(id)}`,
  ladder: "#/ladder",
  bot: (name: string) => `#/bots/${encodeURIComponent(name)}`,
  challenge: (name: string) => `#/bots/${encodeURIComponent(name)}/challenge`,
};

export function parseFragment(text: string): { path: string[]; query: URLSearchParams } {
  const [path = "", query] = text.replace(/^#/, "").split("?");
  return { path: path.split("/").filter(Boolean).map(decodeLeniently), query: new URLSearchParams(query) };
}

function decodeLeniently(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export const absolute = (link: string) => new URL(link, location.href).href;
