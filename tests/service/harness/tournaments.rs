//! What a tournament's organiser and its bots hold, and the requests that they can make.

use tonic::Streaming;

use super::stream_turns_response::Item;
use super::*;

pub fn built_in(name: &str) -> Entrant {
    Entrant { name: name.into(), level: 1, ..default() }
}

pub fn registered(name: &str) -> Entrant {
    Entrant { name: name.into(), ..default() }
}

/// On 3x3, with all the time in the world.
pub fn settings(bots: impl Into<Vec<Entrant>>, games: u32) -> TournamentSettings {
    let clock = Some(Clock { initial_ms: 3_600_000, ..default() });
    TournamentSettings {
        name: "cup".into(),
        board: "3x3".into(),
        bots: bots.into(),
        games,
        clock,
        absence_ms: 3_600_000,
        ..default()
    }
}

pub fn create(settings: TournamentSettings) -> CreateTournamentRequest {
    CreateTournamentRequest { settings: Some(settings), ..default() }
}

pub struct Cup {
    pub id: String,
    pub token: String,
}

macro_rules! commands {
    ($($name:ident: $request:ident),+) => {$(
        pub fn $name(&self) -> $request {
            let mut request = $request::default();
            (request.tournament_id, request.token) = (self.id.clone(), self.token.clone());
            request
        }
    )+};
}

impl Cup {
    commands!(start: StartTournamentRequest, pause: PauseTournamentRequest, resume: ResumeTournamentRequest, cancel: CancelTournamentRequest);

    pub fn withdraw(&self, bot: &str) -> WithdrawBotRequest {
        let (tournament_id, token) = (self.id.clone(), self.token.clone());
        WithdrawBotRequest { tournament_id, token, bot: bot.into(), reason: "why".into(), ..default() }
    }

    pub fn replay(&self, games: &[&str]) -> ReplayGamesRequest {
        let selection = Some(GameSelection { games: games.iter().map(ToString::to_string).collect(), ..default() });
        let (tournament_id, token) = (self.id.clone(), self.token.clone());
        ReplayGamesRequest { tournament_id, token, selection, reason: "why".into(), ..default() }
    }

    pub fn watch(&self, after_sequence: u32) -> StreamTournamentRequest {
        StreamTournamentRequest { tournament_id: self.id.clone(), after_sequence }
    }
}

/// A bot's stream.
pub struct Line {
    pub token: String,
    pub running: Vec<String>,
    stream: Streaming<StreamTurnsResponse>,
}

impl Line {
    pub async fn item(&mut self) -> Item {
        patiently(self.stream.message()).await.unwrap().unwrap().item.unwrap()
    }

    /// Reads on until the stream ends.
    pub async fn end(&mut self) -> Result<(), tonic::Status> {
        while patiently(self.stream.message()).await?.is_some() {}
        Ok(())
    }

    pub async fn turn(&mut self) -> BotGame {
        loop {
            if let Item::Turn(turn) = self.item().await {
                return turn;
            }
        }
    }

    pub fn first_legal_move(&self, turn: &BotGame) -> MoveRequest {
        let game = turn.game.as_ref().unwrap();
        let (game_id, cell) = (game.id.clone(), cell(game.cell_at(game.legal_moves[0])));
        MoveRequest { game_id, token: self.token.clone(), cell, ply: game.ply, player: Some(turn.player), ..default() }
    }

    pub async fn play_until_games_over(&mut self, client: &Client, mut games: u32) {
        while games > 0 {
            match self.item().await {
                Item::Turn(turn) => drop(client.ok(self.first_legal_move(&turn)).await),
                Item::GameOver(_) => games -= 1,
                _ => {}
            }
        }
    }
}

impl Client {
    pub async fn register(&self, name: &str) -> String {
        self.ok(RegisterBotRequest { name: name.into(), ..default() }).await.token
    }

    pub async fn dial(&self, token: &str) -> Line {
        self.dial_with(StreamTurnsRequest { token: token.into(), ..default() }).await
    }

    pub async fn dial_with(&self, request: StreamTurnsRequest) -> Line {
        let (token, stream) = (request.token.clone(), self.ok(request).await);
        let mut line = Line { token, running: Vec::new(), stream };
        let Item::Connected(connected) = line.item().await else { panic!("a stream begins with a greeting") };
        Line { running: connected.game_ids, ..line }
    }

    pub async fn bot(&self, name: &str) -> Bot {
        self.ok(GetBotRequest { name: name.into() }).await.bot.unwrap()
    }

    /// Newest first.
    pub async fn history(&self, name: &str) -> Vec<RatingChange> {
        let (mut changes, mut request) = (Vec::new(), ListRatingHistoryRequest { name: name.into(), ..default() });
        loop {
            let page = self.ok(request.clone()).await;
            changes.extend(page.changes);
            if page.next_page_token.is_empty() {
                return changes;
            }
            request.page_token = page.next_page_token;
        }
    }

    /// As they stand, by number.
    pub async fn games_of(&self, cup: &Cup) -> Vec<TournamentGame> {
        self.ok(ListTournamentGamesRequest { tournament_id: cup.id.clone(), ..default() }).await.games
    }

    /// Waits for this many.
    pub async fn results(&self, after_sequence: u64, count: usize) -> Vec<GameResult> {
        let (mut stream, mut results) = (self.ok(StreamResultsRequest { after_sequence }).await, Vec::new());
        while results.len() < count {
            if let Some(stream_results_response::Item::Result(result)) =
                patiently(stream.message()).await.unwrap().unwrap().item
            {
                results.push(result);
            }
        }
        results
    }

    pub async fn organise(&self, settings: TournamentSettings) -> Cup {
        let created = self.ok(create(settings)).await;
        Cup { id: created.tournament.unwrap().id, token: created.organiser_token }
    }

    pub async fn launch(&self, settings: TournamentSettings) -> Cup {
        let cup = self.organise(settings).await;
        self.ok(cup.start()).await;
        cup
    }

    pub async fn progress(&self, cup: &Cup) -> TournamentProgress {
        self.ok(GetTournamentRequest { tournament_id: cup.id.clone() }).await.tournament.unwrap().progress.unwrap()
    }

    /// Reads on until the tournament is over.
    pub async fn tournament_events(&self, request: StreamTournamentRequest) -> Vec<TournamentEvent> {
        let (mut stream, mut events) = (self.ok(request).await, Vec::new());
        while let Some(message) = patiently(stream.message()).await.unwrap() {
            if let Some(stream_tournament_response::Item::Event(event)) = message.item {
                events.push(event);
            }
        }
        events
    }

    /// Waits until the tournament is over. By number.
    pub async fn finished_games(&self, cup: &Cup) -> Vec<TournamentGame> {
        let finished = |event: TournamentEvent| match event.kind {
            Some(tournament_event::Kind::GameFinished(game)) => Some(game),
            _ => None,
        };
        let mut games: Vec<_> = self.tournament_events(cup.watch(0)).await.into_iter().filter_map(finished).collect();
        games.sort_by_key(|game| game.number);
        games
    }

    pub async fn standings(&self, cup: &Cup) -> GetStandingsResponse {
        self.ok(GetStandingsRequest { tournament_id: cup.id.clone() }).await
    }
}
