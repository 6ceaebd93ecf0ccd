//! One person's part in a game, and the calls that they can make. Each is safe to repeat while the server is away.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};

use super::board::Cell;
use super::feed::Feed;
use super::view::View;
use super::words::counted;
use crate::api::Connection;
use crate::api::call;
use crate::api::link::is_game_id;
use crate::api::pb;
use crate::api::pb::suggest_move_request::Subject;
use crate::system::printable;
use crate::terminal::record_file::{self, RecordFile};

pub(super) struct Session {
    pub connection: Connection,
    /// As it was when the session began.
    pub game: pb::Game,
    /// By player, for those who play at this keyboard.
    pub tokens: BTreeMap<u32, String>,
    /// By player, the links to open seats.
    pub invitations: BTreeMap<u32, String>,
    /// Whether the game outlasts this process.
    pub is_kept: bool,
    /// Whether every move is to be shown, however far ahead the game is.
    pub is_replay: bool,
    /// Where the game is saved on leaving.
    pub save_to: Option<RecordFile>,
    /// Where it was last saved.
    pub saved_in: RefCell<Option<RecordFile>>,
}

pub(super) struct Hint {
    pub cell: Cell,
    /// The game's sequence when it was asked for.
    pub sequence: u32,
    pub text: String,
}

impl Session {
    pub fn watching(connection: Connection, game: pb::Game) -> Self {
        Self {
            connection,
            game,
            tokens: BTreeMap::new(),
            invitations: BTreeMap::new(),
            is_kept: true,
            is_replay: false,
            save_to: None,
            saved_in: RefCell::default(),
        }
    }

    pub(super) fn feed(&self, after_sequence: u32, wave_effects: bool) -> Feed {
        let game_id = self.game.id.clone();
        let request = pb::StreamEventsRequest { game_id, after_sequence, wave_effects, ..Default::default() };
        Feed::start(self.connection.clone(), request)
    }

    /// The player to move, if they are at this keyboard.
    pub(super) fn own_turn(&self, view: &View) -> Option<u32> {
        view.mover().filter(|mover| self.tokens.contains_key(mover))
    }

    /// Those at this keyboard who are still in.
    pub(super) fn own_players(&self, view: &View) -> Vec<u32> {
        self.tokens.keys().copied().filter(|&player| view.winner.is_none() && view.why_out(player).is_none()).collect()
    }

    /// Who is meant by a resignation.
    pub(super) fn resigner(&self, view: &View) -> Result<u32> {
        match (self.own_turn(view), &self.own_players(view)[..]) {
            (Some(player), _) | (_, &[player]) => Ok(player),
            (_, []) => Err(anyhow!("Nobody here is still in the game.")),
            _ => Err(anyhow!("Several play here, so resign on your own turn.")),
        }
    }

    pub(super) fn open_invitations<'a>(&'a self, view: &View) -> Vec<(u32, &'a str)> {
        let open = self.invitations.iter().filter(|(player, _)| view.is_vacant(**player));
        open.map(|(&player, link)| (player, link.as_str())).collect()
    }

    fn token(&self, player: u32) -> String {
        self.tokens.get(&player).cloned().unwrap_or_default()
    }

    /// Answers the position that is shown, so it is refused if the game has gone on. Gives the game's new sequence.
    pub(super) fn play<'a>(
        &'a self,
        view: &View,
        player: u32,
        cell: Cell,
    ) -> impl Future<Output = Result<u32>> + use<'a> {
        let (game_id, token, owner) = (self.game.id.clone(), self.token(player), view.title(view.board.at(cell).owner));
        let request = pb::MoveRequest {
            game_id,
            token,
            cell: Some(cell.into()),
            ply: Some(view.ply),
            player: Some(player),
            ..Default::default()
        };
        let connection = &self.connection;
        async move {
            match call!(connection.games().r#move(request)).await {
                Ok(answer) => Ok(answer.game.unwrap_or_default().last_sequence),
                // The server's own words for these number the players, whom this client names.
                Err(refused) => Err(match refused.reason().as_str() {
                    "OPPONENTS_CELL" => anyhow!("{cell} belongs to {owner}: play an empty cell or one of your own"),
                    "PLY_PASSED" | "PLAYER_MISMATCH" | "GAME_OVER" => anyhow!("{cell} came too late: the turn is over"),
                    _ => refused.into(),
                }),
            }
        }
    }

    /// Gives the game's new sequence.
    pub(super) async fn resign(&self, player: u32) -> Result<u32> {
        let request = pb::ResignRequest {
            game_id: self.game.id.clone(),
            token: self.token(player),
            reason: 0,
            ..Default::default()
        };
        let connection = &self.connection;
        Ok(call!(connection.games().resign(request)).await?.game.unwrap_or_default().last_sequence)
    }

    pub(super) async fn hint(&self, sequence: u32) -> Result<Hint> {
        let subject = Some(Subject::GameId(self.game.id.clone()));
        let (connection, request) = (&self.connection, pb::SuggestMoveRequest { subject, ..Default::default() });
        let answer = call!(connection.games().suggest_move(request)).await?;
        let prospects = match answer.lines.first() {
            Some(line) if line.wins_in > 0 => format!(", which wins within {}", counted(line.wins_in, "move")),
            Some(line) if line.loses_in > 0 => ", but the others can force you out".into(),
            Some(line) => format!(" ({:.0}% to win)", (100.0 * line.win_probability()).clamp(1.0, 99.0)),
            None => String::new(),
        };
        let cell = Cell::from(answer.cell);
        Ok(Hint { cell, sequence, text: format!("Hint: {cell}{prospects}") })
    }

    /// Without a path: where it goes on leaving, where it last went, or a file named after the game. Says where.
    pub async fn save(&self, path: Option<PathBuf>) -> Result<String> {
        let known = [self.saved_in.borrow().clone(), self.save_to.clone()];
        let path = match path.or_else(|| known.iter().flatten().last().map(|file| file.path.clone())) {
            Some(path) => path,
            None => {
                ensure!(is_game_id(&self.game.id), "no file can be named after this game");
                format!("game-{:.8}.txt", self.game.id).into()
            }
        };
        let mut files = known.iter().flatten();
        let file = RecordFile { may_replace: files.any(|file| file.path == path && file.may_replace), path };
        file.write(&record_file::export(&self.connection, &self.game.id).await?)?;
        let saved = format!("Saved as {}", printable(&file.path.display().to_string()));
        self.saved_in.replace(Some(RecordFile { may_replace: true, ..file }));
        Ok(saved)
    }
}
