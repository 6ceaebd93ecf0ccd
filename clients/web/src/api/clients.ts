import { createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { AnalysisService } from "@proto/analysis_service";
import { EngineService } from "@proto/engine_service";
import { GameService } from "@proto/game_service";
import { TournamentService } from "@proto/tournament_service";
import { apiKey } from "./key";

/** Set by the build: the page's own folder, except in development. */
declare const SERVER_URL: string;

const sendApiKey: Interceptor = (next) => (request) => {
  if (apiKey.value && !request.header.has("authorization")) {
    request.header.set("authorization", `Bearer ${apiKey.value}`);
  }
  return next(request);
};

const transport = createGrpcWebTransport({
  baseUrl: new URL(SERVER_URL, location.href).href,
  interceptors: [sendApiKey],
});

export const games = createClient(GameService, transport);
export const engine = createClient(EngineService, transport);
export const analysis = createClient(AnalysisService, transport);
export const tournaments = createClient(TournamentService, transport);
