"""Tags a JSONL file on Spark. Each partition streams through one `spanwise tag` process."""

import argparse
import os
import shlex

from pyspark.sql import SparkSession


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `spanwise tag`.", allow_abbrev=False)
    parser.add_argument("input", help="a JSONL file, or a folder or pattern of them")
    parser.add_argument("output", help="a new folder for the tagged JSONL")
    parser.add_argument("--partitions", type=int, help="the least number of parts to cut the input into")
    parser.add_argument("--spanwise", default="spanwise", help="the command that runs spanwise on each worker")
    arguments, tag_options = parser.parse_known_args()

    # Spark already runs one task for each core.
    fixed = ["tag", "--input-format", "jsonl", "--format", "jsonl", "--threads", "1"]
    command = shlex.join([*shlex.split(arguments.spanwise), *fixed, *tag_options])
    # `pipe` starts its command with no environment but this: PATH finds Node, and HOME the model cache.
    environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}

    with SparkSession.builder.appName("spanwise").getOrCreate() as spark:
        lines = spark.sparkContext.textFile(arguments.input, arguments.partitions)
        # Without checkCode, Spark would take the output of a process that failed or skipped rows as complete.
        lines.pipe(command, env=environment, checkCode=True).saveAsTextFile(arguments.output)


if __name__ == "__main__":
    main()
