#!/usr/bin/env bash
# Plays a whole game of Chain Reaction with nothing but grpcurl, moving at random against the engine.
#
#   chain-reaction serve &
#   clients/grpcurl/play.sh [ADDRESS]
#
# For TLS, give https://HOST:PORT. CHAIN_REACTION_TLS_CA may name the certificate to trust, and
# CHAIN_REACTION_API_KEY may hold an API key.
#
# grpcurl needs no .proto files, because the server describes itself. To explore:
#
#   grpcurl -plaintext 127.0.0.1:50051 list
#   grpcurl -plaintext 127.0.0.1:50051 describe chainreaction.v1.GameService
set -euo pipefail

address=${1:-127.0.0.1:50051}

case $address in
  https://*) options=(${CHAIN_REACTION_TLS_CA:+-cacert "$CHAIN_REACTION_TLS_CA"}) ;;
  http://* | 127.0.0.1:* | localhost:* | '[::1]':*) options=(-plaintext) ;;
  *)
    if [[ -n ${CHAIN_REACTION_API_KEY:-} ]]; then
      echo "The API key would cross the network unencrypted: write https://$address, or http:// if you mean that." >&2
      exit 2
    fi
    options=(-plaintext)
    ;;
esac
if [[ -n ${CHAIN_REACTION_API_KEY:-} ]]; then
  # shellcheck disable=SC2016 # grpcurl fills it in, which keeps the key out of the process list.
  options+=(-expand-headers -H 'authorization: Bearer ${CHAIN_REACTION_API_KEY}')
fi

# call METHOD JSON. The request goes in on stdin, which keeps tokens out of the process list.
call() {
  grpcurl -d @ ${options[@]+"${options[@]}"} "${address#*://}" "chainreaction.v1.GameService/$1" <<<"$2"
}

# grpcurl prints one value a line, so sed is enough to read $reply. In your own scripts, jq is nicer.
field() { sed -nE "s/^ *\"$1\": \"?([^\",]*)\"?,?\$/\1/p" <<<"$reply"; }
diagram() { sed -nE '/^ *"diagram": \[/,/^ *\],?$/p' <<<"$reply" | sed -E '1d; $d; s/^ *"//; s/",?$//'; }

# 1. Create a game. Anyone with its id can watch; the host token moves for the seat that is not the engine's.
brief='"view": "GAME_VIEW_BRIEF"'
reply=$(call NewGame '{"board": {"rows": 3, "cols": 4}, "seats": [{"name": "play.sh"}, {"level": 1}], '"$brief"'}')
game_id=$(field id)
token=$(field hostToken)
echo "Game $game_id"
diagram

# 2. Move until the game is over. The server lists the legal moves, so this script knows no rules.
while [[ $(field status) != GAME_STATUS_FINISHED ]]; do
  read -ra legal <<<"$(field legal)"
  index=${legal[RANDOM % ${#legal[@]}]}
  printf '\nPlayer 1 plays cell %s\n' "$index"

  # `ply` says which position the move answers. With it, sending the move twice plays it once.
  # With `wait_for_turn`, the answer comes once the engine has replied.
  reply=$(call Move '{
    "game_id": "'"$game_id"'",
    "token": "'"$token"'",
    "index": '"$index"',
    "ply": '"$(field ply)"',
    "wait_for_turn": true,
    '"$brief"'
  }')
  diagram
done
printf '\nPlayer %s wins after %s moves. The last events were:\n' "$(field winner)" "$(field ply)"

# 3. Read the events. On a running game this call stays open, and shows each one as it happens.
# The game's start is event 1 and each move is one more, so this begins with the last move.
call StreamEvents '{"game_id": "'"$game_id"'", "after_sequence": '"$(field ply)"'}'
