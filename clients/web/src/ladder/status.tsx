import type { Bot, Rating } from "@proto/tournament";
import { links } from "../routes";

/** The engine's level that goes by this name on the ladder, or 0 for a registered bot. */
export const levelOf = ({ name }: Pick<Bot, "name">) => Number(/^level (\d+)$/.exec(name)?.[1] ?? 0);

export const takesChallenges = (bot: Pick<Bot, "name" | "challenges">) => Boolean(bot.challenges) || levelOf(bot) > 0;

export const eloName = (elo = 0) => String(Math.round(elo)).replace("-", "−");

export const ratingName = (rating: Rating | undefined) => `${eloName(rating?.elo)} ±${Math.round(rating?.margin ?? 0)}`;

function statusOf(bot: Bot): string {
  if (bot.banned) return "Banned";
  if (levelOf(bot) > 0) return "Built in";
  if (!bot.connected) return "Offline";
  return bot.restEndTime ? "Resting" : "Online";
}

export function BotTag({ bot }: { bot: Bot }) {
  return <span class={`tag ${bot.connected ? "live" : ""}`}>{statusOf(bot)}</span>;
}

/** In a list: a way to challenge the bot if it would accept, or else whether it is there. */
export function BotAction({ bot }: { bot: Bot }) {
  if (!bot.challenges) return <BotTag bot={bot} />;
  return (
    <a class="tag action" href={links.challenge(bot.name)} aria-label={`Challenge ${bot.name}`}>
      Challenge
    </a>
  );
}

/** Whether a challenge would be taken now, and if not, why. */
export function availability(bot: Bot): string {
  if (bot.banned) return "This bot is banned, and plays no games.";
  if (levelOf(bot) > 0) return "This is the server's own engine, which is always ready to play.";
  if (!bot.connected) return "This bot is offline. It can be challenged whenever it is back.";
  return bot.challenges ? "This bot is online, and takes challenges." : "This bot is online, but takes no challenges.";
}
