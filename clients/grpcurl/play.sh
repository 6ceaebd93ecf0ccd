#!/usr/bin/env bash
# Plays a whole game of Chain Reaction with nothing but grpcurl, moving at random for both players.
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
rows=3 cols=4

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
list() { sed -nE "/^ *\"$1\": \[/,/^ *\],?\$/p" <<<"$reply" | sed -E '1d; $d; s/^ *"?//; s/"?,?$//'; }

# 1. Create a game. Anyone with its id can watch; the host token moves for both players.
reply=$(call NewGame '{"board": {"rows": '$rows', "cols": '$cols'}, "players": 2}')
game_id=$(field id)
token=$(field hostToken)
echo "Game $game_id"
list diagram

# 2. Move until there is a winner. The server lists the legal moves, so this script knows no rules.
while [[ -z $(field winner) ]]; do
  # Each is a row-major index: row * cols + col.
  read -ra legal_moves <<<"$(list legalMoves | tr '\n' ' ')"
  index=${legal_moves[RANDOM % ${#legal_moves[@]}]}
  row=$((index / cols)) col=$((index % cols))
  printf '\nPlayer %s plays row %s, column %s\n' "$(field toMove)" $row $col

  # `ply` says which position the move answers. With it, sending the move twice plays it once.
  reply=$(call Move '{
    "game_id": "'"$game_id"'",
    "token": "'"$token"'",
    "cell": {"row": '$row', "col": '$col'},
    "ply": '"$(field ply)"'
  }')
  list diagram
done
printf '\nPlayer %s wins after %s moves. The last events were:\n' "$(field winner)" "$(field ply)"

# 3. Read the events. On a running game this call stays open, and shows each one as it happens.
call StreamEvents '{"game_id": "'"$game_id"'", "after_sequence": '$(($(field lastSequence) - 2))'}'
