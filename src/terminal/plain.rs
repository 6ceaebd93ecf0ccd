//! A game as lines of plain text, for pipes, scripts and screen readers.

use std::io::{self, IsTerminal, Write, stdin, stdout};

use anyhow::{Result, anyhow};

use super::diagram::{LEGEND, diagram};
use super::feed::Update;
use super::typed::{self, Command};
use super::view::View;
use super::words::{CONNECTION_LOST, HOW_TO_JOIN, RULES};
use super::{Session, lines};
use crate::system::printable;

struct Dialogue<'a> {
    session: &'a Session,
    view: &'a mut View,
    /// Whether somebody is typing. Otherwise the input is a script, whose moves wait for their turns.
    is_typed: bool,
    /// The sequence of the newest thing that was done here. Input waits until that has been shown.
    awaited: u32,
    /// A script's next line, which was read before its turn.
    held: Option<String>,
    resigning: Option<u32>,
    drawn_at: Option<u32>,
    is_prompting: bool,
    is_lost: bool,
    has_quit: bool,
}

pub(super) async fn run(session: &Session, view: &mut View) -> Result<()> {
    let mut feed = session.feed(view.sequence, false);
    let mut input = (!session.tokens.is_empty()).then(lines::read);
    let mut dialogue = Dialogue {
        session,
        view,
        is_typed: stdin().is_terminal(),
        awaited: 0,
        held: None,
        resigning: None,
        drawn_at: None,
        is_prompting: false,
        is_lost: false,
        has_quit: false,
    };
    dialogue.introduce()?;
    while dialogue.view.winner.is_none() && !dialogue.has_quit {
        dialogue.prompt()?;
        let is_own_turn = dialogue.own_turn().is_some();
        if let Some(line) = dialogue.held.take_if(|_| is_own_turn) {
            dialogue.read(line).await?;
            continue;
        }
        tokio::select! {
            biased;
            update = feed.next() => dialogue.tell(update?)?,
            Some(line) = async { Some(input.as_mut()?.recv().await) }, if dialogue.wants_input() => match line {
                Some(line) => dialogue.read(line?).await?,
                None => dialogue.has_quit = true,
            },
        }
    }
    Ok(dialogue.conclude()?)
}

/// What stays in the terminal after the full screen has gone.
pub(super) fn leave_behind(session: &Session, view: &View) -> Result<()> {
    let lines = match view.winner {
        Some(_) => [diagram(view), vec![view.state()]].concat(),
        None => invitations(session, view),
    };
    Ok(lines.iter().try_for_each(|line| writeln!(stdout(), "{line}"))?)
}

impl Dialogue<'_> {
    fn own_turn(&self) -> Option<u32> {
        self.session.own_turn(self.view).filter(|_| self.view.sequence >= self.awaited)
    }

    /// A script is not read while the server is about to act, so that it always meets the same turns. It is while
    /// other people are, because they may take for ever and it may have ended.
    fn wants_input(&self) -> bool {
        let waits_for_person =
            self.view.vacancies() > 0 || self.view.mover().is_some_and(|mover| !self.view.is_program(mover));
        self.view.sequence >= self.awaited && self.held.is_none() && (self.is_typed || waits_for_person)
    }

    fn say(&mut self, line: &str) -> io::Result<()> {
        let fresh_line = if std::mem::take(&mut self.is_prompting) { "\n" } else { "" };
        writeln!(stdout(), "{fresh_line}{line}")
    }

    fn introduce(&mut self) -> io::Result<()> {
        let players: Vec<_> = self.view.players().map(|player| self.view.title(player)).collect();
        self.say(&format!("Chain Reaction on {}: {}", self.view.board_name, players.join(", ")))?;
        if !self.session.tokens.is_empty() {
            self.say(&help())?;
        }
        invitations(self.session, self.view).iter().try_for_each(|line| self.say(line))?;
        if self.view.vacancies() > 0 {
            self.say(&self.view.state())?;
        }
        Ok(())
    }

    fn draw(&mut self) -> io::Result<()> {
        self.drawn_at = Some(self.view.sequence);
        self.say(&format!("\n{}\n", diagram(self.view).join("\n")))
    }

    /// A player is shown the board before each person's turn, and a watcher before the engine's too.
    fn prompt(&mut self) -> io::Result<()> {
        let is_worth_drawing = self.view.mover().is_some_and(|mover| {
            self.view.sequence >= self.awaited && (self.session.tokens.is_empty() || !self.view.is_program(mover))
        });
        if is_worth_drawing && self.drawn_at != Some(self.view.sequence) {
            self.draw()?;
            if self.own_turn().is_none() {
                self.say(&self.view.state())?;
            }
        }
        let question = match self.resigning {
            _ if self.is_prompting => return Ok(()),
            Some(player) => format!("Resign for {}? (yes or no)", self.view.title(player)),
            None if self.own_turn().is_some() => self.view.state(),
            None => return Ok(()),
        };
        self.is_prompting = true;
        write!(stdout(), "{question}> ")?;
        stdout().flush()
    }

    fn tell(&mut self, update: Update) -> io::Result<()> {
        match update {
            Update::Event(event, arrived) => {
                let news = self.view.apply(&event, arrived).filter(|_| self.view.winner.is_none());
                if self.session.is_replay {
                    self.view.clocks.running = None;
                }
                news.map_or(Ok(()), |news| self.say(&(self.view.title(news.player) + &news.text)))
            }
            Update::Connected(clocks) => {
                if !self.session.is_replay {
                    self.view.clocks = clocks;
                }
                if std::mem::take(&mut self.is_lost) { self.say("Connected again.") } else { Ok(()) }
            }
            Update::Lost => {
                self.is_lost = true;
                self.say(CONNECTION_LOST)
            }
        }
    }

    async fn read(&mut self, line: String) -> io::Result<()> {
        let command = typed::command(&line);
        let needs_turn = self.resigning.is_none() && matches!(command, Ok(Command::Move(_) | Command::Hint));
        if self.is_typed {
            self.is_prompting = false;
        } else if line.is_empty() {
            return Ok(());
        } else if needs_turn && self.own_turn().is_none() {
            // Once everybody here is out, their turn never comes.
            self.held = Some(line).filter(|_| !self.session.own_players(self.view).is_empty());
            return Ok(());
        } else if std::mem::take(&mut self.is_prompting) {
            writeln!(stdout(), "{}", printable(&line))?;
        }
        let answer = match (self.resigning.take(), command) {
            (Some(player), _) if typed::is_yes(&line) => self.resign(player).await,
            (Some(_), _) => Ok(Some("Not resigned.".into())),
            _ if line.is_empty() => Ok(None),
            (_, Ok(command)) => self.obey(command).await,
            (_, Err(problem)) => Err(anyhow!(problem)),
        };
        let answer = answer.unwrap_or_else(|error| Some(printable(&format!("{error:#}"))));
        answer.map_or(Ok(()), |answer| self.say(&answer))
    }

    /// Gives what there is to say about it.
    async fn obey(&mut self, command: Command) -> Result<Option<String>> {
        match (command, self.own_turn()) {
            (Command::Move(cell), Some(player)) => self.awaited = self.session.play(self.view, player, cell).await?,
            (Command::Hint, Some(_)) => return Ok(Some(self.session.hint(self.view.sequence).await?.text)),
            (Command::Move(_) | Command::Hint, None) => return Ok(Some("It is not your turn.".into())),
            (Command::Save(path), _) => return self.session.save(path).await.map(Some),
            (Command::Resign, _) => self.resigning = Some(self.session.resigner(self.view)?),
            (Command::Quit, _) => self.has_quit = true,
            (Command::Board, _) => return Ok(Some(diagram(self.view).join("\n"))),
            (Command::Help, _) => return Ok(Some(help())),
        }
        Ok(None)
    }

    async fn resign(&mut self, player: u32) -> Result<Option<String>> {
        self.awaited = self.session.resign(player).await?;
        Ok(None)
    }

    fn conclude(&mut self) -> io::Result<()> {
        if self.view.winner.is_some() {
            self.draw()?;
            self.say(&self.view.state())?;
        }
        if self.is_prompting { writeln!(stdout()) } else { Ok(()) }
    }
}

fn help() -> String {
    [RULES, LEGEND, typed::HELP].join("\n")
}

fn invitations(session: &Session, view: &View) -> Vec<String> {
    let open = session.open_invitations(view);
    let lines = open.iter().map(|&(player, link)| {
        let code = link.rsplit('/').next().unwrap_or_default();
        format!("{} has the join code {code} and the link {link}", view.title(player))
    });
    lines.chain((!open.is_empty()).then(|| HOW_TO_JOIN.into())).collect()
}
