"""Exceptions. A refused call raises the class named for its reason, which extends the one named for its status.

A reason that this release does not know raises the status's class, and is in `reason` all the same.
"""

from collections.abc import Mapping as _Mapping

from grpc import StatusCode as _StatusCode


class ChainReactionError(Exception):
    """The base of every exception here."""


class BotError(ChainReactionError):
    """A bot raised, which is then the `__cause__`, chose something other than a legal move, or could not be loaded."""


class LocalServerError(ChainReactionError):
    """`local_server` could not start the server."""


class NativeModuleError(ChainReactionError, ImportError):
    """This needs the native module, which the thin client lacks. The message says what to install."""


class CallError(ChainReactionError):
    """A call failed. The message says what to mend."""

    code: _StatusCode = _StatusCode.UNKNOWN
    reason: str = ""
    """The server's stable name for the cause; empty if the error did not come from the server."""

    def __init__(self, message: str, metadata: _Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.metadata: _Mapping[str, str] = dict(metadata or {})


class InvalidArgumentError(CallError):
    """The request is wrong whatever the state of the game."""

    code = _StatusCode.INVALID_ARGUMENT


class InvalidBoardError(InvalidArgumentError):
    """The board's size or shape is not allowed."""

    reason = "INVALID_BOARD"


class InvalidPlayersError(InvalidArgumentError):
    """The number of players is not allowed."""

    reason = "INVALID_PLAYERS"


class InvalidPositionError(InvalidArgumentError):
    """The rules do not allow this position."""

    reason = "INVALID_POSITION"


class InvalidNotationError(InvalidArgumentError):
    """The text is not a position."""

    reason = "INVALID_NOTATION"


class InvalidRecordError(InvalidArgumentError):
    """The text is not a game record, or one of its moves is illegal."""

    reason = "INVALID_RECORD"


class InvalidCellError(InvalidArgumentError):
    """The cell is missing, off the board or a hole."""

    reason = "INVALID_CELL"


class InvalidFieldError(InvalidArgumentError):
    """Another argument is wrong: the message names it."""

    reason = "INVALID_FIELD"


class BatchTooLargeError(InvalidArgumentError):
    """The batch has more positions than `metadata["limit"]`. `Client.apply_moves` splits a batch to avoid this."""

    reason = "BATCH_TOO_LARGE"


class MalformedRequestError(InvalidArgumentError):
    """The server could not decode the request."""

    reason = "MALFORMED_REQUEST"


class NotFoundError(CallError):
    """The request names something that does not exist."""

    code = _StatusCode.NOT_FOUND


class GameNotFoundError(NotFoundError):
    """No game has this id, or it was deleted."""

    reason = "GAME_NOT_FOUND"


class JoinCodeNotFoundError(NotFoundError):
    """No seat has this join code."""

    reason = "JOIN_CODE_NOT_FOUND"


class TournamentNotFoundError(NotFoundError):
    """No tournament has this id."""

    reason = "TOURNAMENT_NOT_FOUND"


class BotNotFoundError(NotFoundError):
    """No bot is registered under this name."""

    reason = "BOT_NOT_FOUND"


class UnauthenticatedError(CallError):
    """The caller did not say who they are."""

    code = _StatusCode.UNAUTHENTICATED


class TokenMissingError(UnauthenticatedError):
    """This takes a token, and the game was opened without one."""

    reason = "TOKEN_MISSING"


class ApiKeyMissingError(UnauthenticatedError):
    """The server wants an API key for this: give `api_key`, or set CHAIN_REACTION_API_KEY."""

    reason = "API_KEY_MISSING"


class ApiKeyInvalidError(UnauthenticatedError):
    """The API key is not one of the server's, or has been revoked."""

    reason = "API_KEY_INVALID"


class PermissionDeniedError(CallError):
    """The caller may not do this."""

    code = _StatusCode.PERMISSION_DENIED


class TokenInvalidError(PermissionDeniedError):
    """The token is not one of this game's or tournament's, or is a bot's that has been reset."""

    reason = "TOKEN_INVALID"


class SeatTokenRequiredError(PermissionDeniedError):
    """This takes a seat's own token."""

    reason = "SEAT_TOKEN_REQUIRED"


class HostTokenRequiredError(PermissionDeniedError):
    """This takes the host token."""

    reason = "HOST_TOKEN_REQUIRED"


class AnalysisForbiddenError(PermissionDeniedError):
    """A tournament that forbids suggestions, analysis and engine seats is being played."""

    reason = "ANALYSIS_FORBIDDEN"


class RoleRequiredError(PermissionDeniedError):
    """This takes an API key with the role in `metadata["role"]`."""

    reason = "ROLE_REQUIRED"


class OriginNotAllowedError(PermissionDeniedError):
    """The call has an `origin` header, as a browser's does, that the server does not list."""

    reason = "ORIGIN_NOT_ALLOWED"


class BotBannedError(PermissionDeniedError):
    """An admin has banned the bot."""

    reason = "BOT_BANNED"


class FailedPreconditionError(CallError):
    """The game, as it stands, does not allow this."""

    code = _StatusCode.FAILED_PRECONDITION


class NotYourTurnError(FailedPreconditionError):
    """Another player is to move."""

    reason = "NOT_YOUR_TURN"


class OpponentsCellError(FailedPreconditionError):
    """Another player owns the cell."""

    reason = "OPPONENTS_CELL"


class GameOverError(FailedPreconditionError):
    """The game has ended."""

    reason = "GAME_OVER"


class GameNotStartedError(FailedPreconditionError):
    """An open seat is still vacant."""

    reason = "GAME_NOT_STARTED"


class AlreadyOutError(FailedPreconditionError):
    """The player has already left the game."""

    reason = "ALREADY_OUT"


class SeatTakenError(FailedPreconditionError):
    """Somebody else used the join code first."""

    reason = "SEAT_TAKEN"


class GameStartedError(FailedPreconditionError):
    """Play has begun, so the seat cannot be left, or the rematch declined."""

    reason = "GAME_STARTED"


class CannotLeaveError(FailedPreconditionError):
    """The seat was not taken with a join code, or the game's seats have been left too often."""

    reason = "CANNOT_LEAVE"


class CannotRematchError(FailedPreconditionError):
    """The game is not over, never had all of its players, or is a tournament's."""

    reason = "CANNOT_REMATCH"


class TournamentNotStartedError(FailedPreconditionError):
    """The tournament cannot be paused or resumed before it is started."""

    reason = "TOURNAMENT_NOT_STARTED"


class TournamentOverError(FailedPreconditionError):
    """The tournament has finished or was cancelled."""

    reason = "TOURNAMENT_OVER"


class CannotReplayError(FailedPreconditionError):
    """One of the game's bots has been withdrawn, or its round of a knockout is closed."""

    reason = "CANNOT_REPLAY"


class TooManyCorrectionsError(FailedPreconditionError):
    """The tournament has as many corrections as it may."""

    reason = "TOO_MANY_CORRECTIONS"


class BotAwayError(FailedPreconditionError):
    """The challenged bot is not connected."""

    reason = "BOT_AWAY"


class BotBusyError(FailedPreconditionError):
    """The challenged bot has as many challenges as it takes at once."""

    reason = "BOT_BUSY"


class BotTakesNoChallengesError(FailedPreconditionError):
    """The challenged bot has not asked for challenges."""

    reason = "BOT_TAKES_NO_CHALLENGES"


class ChallengeDeclinedError(FailedPreconditionError):
    """The challenged bot does not take this board or clock: the message says which."""

    reason = "CHALLENGE_DECLINED"


class AbortedError(CallError):
    """The game is not where the caller thought: refresh it and choose again."""

    code = _StatusCode.ABORTED


class PlyAheadError(AbortedError):
    """The game has not reached the ply that the move answers."""

    reason = "PLY_AHEAD"


class PlyPassedError(AbortedError):
    """Another move was played at that ply."""

    reason = "PLY_PASSED"


class PlayerMismatchError(AbortedError):
    """The turn has passed to another player."""

    reason = "PLAYER_MISMATCH"


class GameChangedError(AbortedError):
    """Something has happened in the game since the sequence that the call gave."""

    reason = "GAME_CHANGED"


class AlreadyExistsError(CallError):
    """The request clashes with something that exists."""

    code = _StatusCode.ALREADY_EXISTS


class RequestIdReusedError(AlreadyExistsError):
    """The request id was first used for a different request."""

    reason = "REQUEST_ID_REUSED"


class BotNameTakenError(AlreadyExistsError):
    """Somebody has registered this name."""

    reason = "BOT_NAME_TAKEN"


class OutOfRangeError(CallError):
    """The request reads past the end of something."""

    code = _StatusCode.OUT_OF_RANGE


class SequenceAheadError(OutOfRangeError):
    """The game, the tournament or the stream of results has not reached that sequence."""

    reason = "SEQUENCE_AHEAD"


class ResourceExhaustedError(CallError):
    """A limit was reached."""

    code = _StatusCode.RESOURCE_EXHAUSTED


class RateLimitedError(ResourceExhaustedError):
    """The caller stayed over its rate of calls until the timeout."""

    reason = "RATE_LIMITED"


class TooManyCallsError(ResourceExhaustedError):
    """The caller had too many unanswered calls until the timeout."""

    reason = "TOO_MANY_CALLS"


class SearchQueueFullError(ResourceExhaustedError):
    """The server stayed too busy to search until the timeout."""

    reason = "SEARCH_QUEUE_FULL"


class MessageTooLargeError(ResourceExhaustedError):
    """The request is larger than the server accepts."""

    reason = "MESSAGE_TOO_LARGE"


class TooManyStreamsError(ResourceExhaustedError):
    """The bot, the caller or the server has as many streams open as it may."""

    reason = "TOO_MANY_STREAMS"


class TooManyGamesError(ResourceExhaustedError):
    """The server, or this caller, has as many unfinished games as it may."""

    reason = "TOO_MANY_GAMES"


class TooManyBotsError(ResourceExhaustedError):
    """The server registers no more bots, or none for this caller."""

    reason = "TOO_MANY_BOTS"


class TooManyTournamentsError(ResourceExhaustedError):
    """The server is playing as many tournaments as it may, in all or for this caller."""

    reason = "TOO_MANY_TOURNAMENTS"


class EngineBusyError(ResourceExhaustedError):
    """Engine seats are so far behind that a new game with one, on a clock, would not move in time."""

    reason = "ENGINE_BUSY"


class UnavailableError(CallError):
    """The server stayed out of service until the timeout. A write may or may not have happened."""

    code = _StatusCode.UNAVAILABLE


class NoServerError(UnavailableError):
    """This client has never had a connection to its address."""


class StoreUnavailableError(UnavailableError):
    """The server cannot use its database: its disk may be full."""

    reason = "STORE_UNAVAILABLE"


class ShuttingDownError(UnavailableError):
    """The server is stopping."""

    reason = "SHUTTING_DOWN"


class DeadlineExceededError(CallError):
    """No answer came in time. A write may or may not have happened."""

    code = _StatusCode.DEADLINE_EXCEEDED


class ServerDeadlineExceededError(DeadlineExceededError):
    """The server saw the deadline run out before the client did."""

    reason = "DEADLINE_EXCEEDED"


class UnimplementedError(CallError):
    """The server does not have this call or feature."""

    code = _StatusCode.UNIMPLEMENTED


class NotSupportedError(UnimplementedError):
    """The server knows of the feature and does not offer it."""

    reason = "NOT_SUPPORTED"


class InternalError(CallError):
    """Something broke in the server or on the way to it."""

    code = _StatusCode.INTERNAL
