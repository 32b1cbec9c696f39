"""The embedded broker. It keeps nothing on disk, since the database records the work owed."""

import socket
from pathlib import Path

from memplatform.datadir import DataDir
from memplatform.embedded.account import service_account
from memplatform.embedded.process import Process


def valkey_server(*, data_dir: DataDir, programs: Path) -> Process:
    options = ["--port", "0", "--unixsocket", str(data_dir.broker_socket), "--unixsocketperm", "700", "--save", ""]
    return Process(
        name="valkey",
        command=[programs / "valkey-server", *options],
        cwd=data_dir.sockets,
        env={"LC_ALL": "C"},
        account=service_account(),
        log=data_dir.logs / "valkey.log",
        records=data_dir.run,
    )


def valkey_answers(data_dir: DataDir) -> bool:
    with socket.socket(socket.AF_UNIX) as client:
        return client.connect_ex(str(data_dir.broker_socket)) == 0
