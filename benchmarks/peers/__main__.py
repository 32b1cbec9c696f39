"""Compares search quality, or with --latency its speed, with mem0, LangGraph's PostgresStore and Hindsight.

python -m benchmarks.peers locomo.jsonl memdaily.jsonl --systems fast mem0 langgraph
python -m benchmarks.peers locomo.jsonl --sample 100
python -m benchmarks.peers locomo.jsonl --latency
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.peers.environments import ENVIRONMENT_OF
from benchmarks.peers.latency import compare_latency
from benchmarks.peers.quality import MODES, compare_quality, sample_questions
from evaluation.datasets import read_data_set
from evaluation.fields import BadDataSet
from memories.providers import DEFAULT_RERANKER
from memories.providers.reranker import load_reranker
from memplatform import environment
from memplatform.embedded.servers import database_is_embedded

SYSTEMS = (*MODES, *ENVIRONMENT_OF)


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return number


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, help="JSON Lines: a user's messages and questions on each line")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS, help="fast and thorough are ours")
    parser.add_argument("--users", type=positive, help="use only the first users of each file")
    parser.add_argument("--sample", type=positive, help="ask every system only this many questions, drawn at random")
    parser.add_argument("--reranker", default=DEFAULT_RERANKER, help="Hindsight's cross-encoder: a hub name or folder")
    parser.add_argument("--latency", action="store_true", help="time the questions of the first file's first user")
    options = parser.parse_args()
    if not database_is_embedded():
        parser.error("unset DATABASE_URL: the comparison runs on a throw-away PostgreSQL")
    try:
        data_sets = {file: read_data_set(file)[: options.users] for file in options.files}
    except BadDataSet as error:
        parser.error(str(error))
    if options.sample:
        data_sets = {file: sample_questions(users, options.sample) for file, users in data_sets.items()}
    if not all(any(user.questions for user in users) for users in data_sets.values()):
        parser.error("the chosen users have no questions")
    if "hindsight" in options.systems and not options.latency:
        load_reranker(model=options.reranker, cache_dir=environment.cache_dir())  # The peers run offline.

    if options.latency:
        compare_latency(next(user for user in data_sets[options.files[0]] if user.questions))
        return
    with TemporaryDirectory(prefix="memplatform-peers-") as temporary:
        scratch = Path(temporary).resolve()
        for file, users in data_sets.items():
            print(f"\n{file.name}: ", end="")
            compare_quality(scratch=scratch, conversations=users, systems=options.systems, reranker=options.reranker)


if __name__ == "__main__":
    main()
