"""TLS, API keys and limits, from Python and from grpcurl."""

import asyncio
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from doubles import every_other, first_legal_move, refuse, serving
from grpc import StatusCode

from chainreaction import Client, aio, errors, local_server
from chainreaction._target import Target
from chainreaction.batch import PositionBatch
from chainreaction.env import SelfPlayVectorEnv, VersusEngineEnv, env

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def guarded(binary, tmp_path_factory):
    """A server with TLS and keys, whose certificate is made as the manual says."""
    folder = tmp_path_factory.mktemp("guarded")
    manual = (ROOT / "docs/operating.md").read_text("utf-8").replace("\\\n", "")
    (make_certificate,) = (line for line in manual.splitlines() if line.strip().startswith("openssl "))
    subprocess.run(make_certificate.split(), cwd=folder, check=True, capture_output=True)
    cert, keys = folder / "cert.pem", f"--keys={folder / 'keys.txt'}"
    watch, play = (
        subprocess.check_output([binary, "keys", "add", role, f"--role={role}", keys], text=True).strip()
        for role in ("watch", "play")
    )
    with serving(binary, keys, f"--tls-cert={cert}", f"--tls-key={folder / 'key.pem'}") as address:
        yield SimpleNamespace(plain=address, address=f"https://{address}", cert=cert, watch=watch, play=play)


def test_calls_and_streams_carry_the_key(guarded):
    with Client(guarded.address, api_key=guarded.play, tls_ca=guarded.cert) as client:
        game = client.new_game(rows=2, cols=2)
        assert game.play(first_legal_move).last_sequence == len(list(game.events()))


def test_so_they_do_under_asyncio(guarded):
    async def main():
        async with aio.Client(guarded.address, api_key=guarded.play, tls_ca=guarded.cert) as client:
            game = await client.new_game(rows=2, cols=2)
            assert (await game.play(first_legal_move)).last_sequence == len([event async for event in game.events()])

    asyncio.run(main())


def test_the_variables_stand_in_for_the_arguments(guarded, monkeypatch):
    monkeypatch.setenv("CHAIN_REACTION_API_KEY", guarded.play + "\n")
    monkeypatch.setenv("CHAIN_REACTION_TLS_CA", str(guarded.cert))
    with Client(guarded.address + "/") as client:
        client.new_game()
    with Client(guarded.address, api_key="") as client, pytest.raises(errors.ApiKeyMissingError):
        client.new_game()


def test_a_local_server_ignores_the_variables_of_a_public_one(binary, monkeypatch):
    for name in ["API_KEY", "TLS_CA", "KEYS", "TLS_CERT", "TLS_KEY", "ANONYMOUS_ROLE", "METRICS_LISTEN"]:
        monkeypatch.setenv(f"CHAIN_REACTION_{name}", "absent")
    with local_server(binary=binary) as address, Client(address) as client:
        client.new_game()


@pytest.mark.parametrize(("kind", "options"), [(env, {}), (VersusEngineEnv, {}), (SelfPlayVectorEnv, {"num_envs": 2})])
def test_the_environments_take_both(guarded, make, kind, options):
    make(kind, guarded.address, api_key=guarded.play, tls_ca=guarded.cert, **options).reset()
    with pytest.raises(errors.ApiKeyMissingError):
        make(kind, guarded.address, tls_ca=guarded.cert, **options)


def test_a_wrong_key_and_a_low_role_have_their_errors(guarded):
    for key, kind in [("crk_x", errors.ApiKeyInvalidError), (guarded.watch, errors.RoleRequiredError)]:
        with Client(guarded.address, api_key=key, tls_ca=guarded.cert) as client, pytest.raises(kind) as raised:
            client.new_game()
    assert raised.value.metadata == {"role": "play"}


def test_a_failed_handshake_says_what_to_check(guarded):
    with Client(guarded.address) as client, pytest.raises(errors.NoServerError, match="tls_ca"):
        client.new_game()
    with Client(guarded.plain) as client, pytest.raises(errors.NoServerError, match="https://"):
        client.new_game()


def test_unsafe_or_senseless_settings_are_refused_before_any_connection():
    assert Target("http://example.com:1", "secret", None).metadata
    for address, key, ca, complaint in [
        ("example.com:1", "secret", None, "unencrypted"),
        ("127.example.com:1", "secret", None, "unencrypted"),
        ("127.0.0.1:1", "secret\nmore", None, "character"),
        ("127.0.0.1:1", None, __file__, "https://"),
        ("https://127.0.0.1:1", None, ROOT / "LICENSE", "no PEM certificate"),
    ]:
        with pytest.raises(ValueError, match=complaint) as raised:
            Target(address, key, ca)
        assert "secret" not in str(raised.value)


def test_the_grpcurl_script_plays_with_both(guarded):
    variables = {"CHAIN_REACTION_API_KEY": guarded.play, "CHAIN_REACTION_TLS_CA": str(guarded.cert)}
    script = ROOT / "clients/grpcurl/play.sh"
    assert '"gameEnded"' in subprocess.check_output([script, guarded.address], text=True, env=os.environ | variables)


def test_calls_and_streams_wait_out_the_rate_limit(binary):
    with serving(binary, "--max-calls-per-second=4") as address, Client(address) as client:
        game = client.new_game(rows=2, cols=2)
        assert game.play(first_legal_move).last_sequence == len(list(game.events()))


def test_a_wait_that_would_outlast_the_timeout_is_not_begun(relay, relayed):
    relay.tamper["NewGame"] = refuse(StatusCode.RESOURCE_EXHAUSTED, "RATE_LIMITED", retry_after_ms="3600000")
    with pytest.raises(errors.RateLimitedError):
        relayed.new_game()
    assert relay.calls == ["NewGame"]


def test_a_refused_deletion_is_not_taken_for_one_that_may_have_landed(relay, relayed):
    game = relayed.new_game()
    # The relay passes the first call on all the same, as if somebody else had deleted the game meanwhile.
    relay.tamper["DeleteGame"] = every_other(refuse(StatusCode.RESOURCE_EXHAUSTED, "TOO_MANY_CALLS"))
    with pytest.raises(errors.GameNotFoundError):
        game.delete()


@pytest.mark.parametrize("limit", ["--max-batch-positions=7", "--max-bulk-request-bytes=1024"])
def test_a_batch_is_split_to_fit_lower_limits(binary, limit):
    with serving(binary, limit) as address, Client(address) as client:
        batch = PositionBatch.from_positions([client.describe_position("9x6").position] * 54)
        assert client.apply_moves(batch, range(54)).positions.orbs.reshape(54, 54).argmax(1).tolist() == [*range(54)]
