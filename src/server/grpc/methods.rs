//! Every method, with the role that it needs. One that is missing here cannot be called at all.

use super::access::Role::{self, Admin, Organise, Play, Watch};

pub(super) struct Method {
    /// Its path, without the first slash.
    pub name: &'static str,
    /// `None` is for health alone.
    pub role: Option<Role>,
    pub is_stream: bool,
    /// Whether a real request can be large.
    pub is_bulk: bool,
}

const fn call(name: &'static str, role: Role) -> Method {
    Method { name, role: Some(role), is_stream: false, is_bulk: false }
}

const fn stream(name: &'static str, role: Role) -> Method {
    Method { is_stream: true, ..call(name, role) }
}

const fn bulk(method: Method) -> Method {
    Method { is_bulk: true, ..method }
}

const METHODS: &[Method] = &[
    call("chainreaction.v1.GameService/Move", Play),
    call("chainreaction.v1.GameService/NewGame", Play),
    call("chainreaction.v1.GameService/JoinGame", Play),
    call("chainreaction.v1.GameService/LeaveGame", Play),
    call("chainreaction.v1.GameService/Resign", Play),
    call("chainreaction.v1.GameService/OfferRematch", Play),
    call("chainreaction.v1.GameService/DeclineRematch", Play),
    call("chainreaction.v1.GameService/DeleteGame", Play),
    call("chainreaction.v1.GameService/AbortGame", Play),
    call("chainreaction.v1.GameService/SuggestMove", Play),
    bulk(call("chainreaction.v1.GameService/ImportGame", Play)),
    call("chainreaction.v1.GameService/GetGame", Watch),
    call("chainreaction.v1.GameService/GetRematch", Watch),
    call("chainreaction.v1.GameService/ListGames", Watch),
    call("chainreaction.v1.GameService/ExportGame", Watch),
    stream("chainreaction.v1.GameService/StreamEvents", Watch),
    stream("chainreaction.v1.GameService/StreamResults", Watch),
    // A viewer needs these two to step through a game.
    call("chainreaction.v1.EngineService/ApplyMove", Watch),
    call("chainreaction.v1.EngineService/DescribePosition", Watch),
    call("chainreaction.v1.EngineService/ListPresets", Watch),
    call("chainreaction.v1.EngineService/ListChildren", Play),
    bulk(call("chainreaction.v1.EngineService/ApplyMoves", Play)),
    stream("chainreaction.v1.AnalysisService/StreamAnalysis", Play),
    bulk(stream("chainreaction.v1.AnalysisService/ReviewGame", Play)),
    call("chainreaction.v1.TournamentService/RegisterBot", Play),
    call("chainreaction.v1.TournamentService/ResetBotToken", Play),
    stream("chainreaction.v1.TournamentService/StreamTurns", Play),
    bulk(call("chainreaction.v1.TournamentService/CreateTournament", Organise)),
    call("chainreaction.v1.TournamentService/StartTournament", Organise),
    call("chainreaction.v1.TournamentService/PauseTournament", Organise),
    call("chainreaction.v1.TournamentService/ResumeTournament", Organise),
    call("chainreaction.v1.TournamentService/CancelTournament", Organise),
    call("chainreaction.v1.TournamentService/WithdrawBot", Organise),
    bulk(call("chainreaction.v1.TournamentService/ReplayGames", Organise)),
    bulk(call("chainreaction.v1.TournamentService/AbortGames", Organise)),
    bulk(call("chainreaction.v1.TournamentService/UpdateTournament", Organise)),
    call("chainreaction.v1.TournamentService/UpdateBot", Admin),
    call("chainreaction.v1.TournamentService/GetBot", Watch),
    call("chainreaction.v1.TournamentService/ListBots", Watch),
    call("chainreaction.v1.TournamentService/ListRatingHistory", Watch),
    call("chainreaction.v1.TournamentService/GetTournament", Watch),
    call("chainreaction.v1.TournamentService/ListTournaments", Watch),
    call("chainreaction.v1.TournamentService/ListPairings", Watch),
    call("chainreaction.v1.TournamentService/ListTournamentGames", Watch),
    call("chainreaction.v1.TournamentService/GetStandings", Watch),
    stream("chainreaction.v1.TournamentService/StreamTournament", Watch),
    stream("grpc.reflection.v1.ServerReflection/ServerReflectionInfo", Watch),
    stream("grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", Watch),
    Method { name: "grpc.health.v1.Health/Check", role: None, is_stream: false, is_bulk: false },
    Method { name: "grpc.health.v1.Health/Watch", role: None, is_stream: true, is_bulk: false },
];

impl Method {
    pub fn of<B>(request: &http::Request<B>) -> Option<&'static Self> {
        let name = request.uri().path().strip_prefix('/')?;
        METHODS.iter().find(|method| method.name == name)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use prost::Message;
    use prost_types::FileDescriptorSet;

    use super::*;

    #[test]
    fn every_rpc_of_the_contract_has_a_role() {
        let mut contract = BTreeSet::new();
        for file in FileDescriptorSet::decode(crate::server::grpc::serve::DESCRIPTORS).unwrap().file {
            for service in &file.service {
                let name = |method| format!("{}.{}/{method}", file.package(), service.name());
                contract.extend(service.method.iter().map(|rpc| (name(rpc.name()), rpc.server_streaming())));
            }
        }

        let ours = METHODS.iter().filter(|method| method.role.is_some() && !method.name.starts_with("grpc."));
        assert_eq!(ours.map(|method| (method.name.into(), method.is_stream)).collect::<BTreeSet<_>>(), contract);
    }
}
