import { tournaments } from "../api/clients";
import { present } from "../api/present";
import { call } from "../api/retry";
import { useRefreshed } from "../ui/refreshed";

/** A bot as it stands, kept up to date. */
export const useBot = (name: string) =>
  useRefreshed(async (signal) => present((await call(tournaments.getBot, { name }, { signal })).bot), [name]);
