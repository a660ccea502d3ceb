"""Large inputs for the scoring benchmarks, written to a scratch folder."""

import random


def copies(files, scratch, count):
    """Each STM, CTM or RTTM file with every recording repeated under new ids."""
    for file in files:
        column = int(file.suffix == ".rttm")
        records = [line.split() for line in file.read_text().splitlines() if line.strip() and line[0] != ";"]
        path = scratch / f"{count}-{file.name}"
        with path.open("w") as out:
            for copy in range(count):
                for fields in records:
                    print(*fields[:column], f"{fields[column]}-{copy}", *fields[column + 1 :], file=out)
        yield path


def utterances(words, count):
    """References of 5 to 20 running words, and hypotheses in which one word in seven is changed, lost or added."""
    dice = random.Random(0)
    starts = dice.choices(range(len(words) - 20), k=count)
    said = [words[start : start + dice.randint(5, 20)] for start in starts]

    def heard(word):
        other = dice.choice(words)
        return dice.choices([[word], [other], [], [word, other]], [24, 2, 1, 1])[0]

    return list(map(" ".join, said)), [" ".join(word for own in line for word in heard(own)) for line in said]


def meetings(scratch, *, recordings, segments):
    """A reference and a hypothesis in STM, with 10,000 words an hour, of which one in seven is wrong."""
    dice = random.Random(0)
    vocabulary = range(1, 10_000)
    said = dice.choices(vocabulary, [1 / rank for rank in vocabulary], k=recordings * segments * 10)
    speakers = [dice.randrange(6) for _ in range(recordings * segments)]
    letters = str.maketrans("0123456789", "etaoinshrd")
    files = [scratch / f"{side}-{recordings}x{segments}.stm" for side in ("reference", "hypothesis")]
    for path, wrong in zip(files, (0, 0.15), strict=True):

        def heard(value, others, wrong=wrong):
            return dice.choice(others) if dice.random() < wrong else value

        with path.open("w") as out:
            for index, speaker in enumerate(speakers):
                recording, start = index // segments, index % segments * 3.6
                text = " ".join(f"{heard(word, said):03}" for word in said[10 * index : 10 * index + 10])
                times = f"{start:.2f} {start + 3:.2f}"
                print(f"m{recording} 1 s{heard(speaker, speakers)} {times} {text.translate(letters)}", file=out)
    return files


def turns(scratch, *, hours):
    """A reference and a hypothesis in RTTM, with a recording of 1,200 turns for each hour."""
    dice = random.Random(0)
    files = [scratch / "reference.rttm", scratch / "hypothesis.rttm"]
    for path in files:
        with path.open("w") as file:
            for n in range(hours * 1_200):
                times = f"{n % 1200 * 3 + dice.random():.3f} {1 + 3 * dice.random():.3f}"
                file.write(f"SPEAKER m{n // 1200} 1 {times} <NA> <NA> s{dice.randrange(6)} <NA> <NA>\n")
    return files
