"""Trouve la dernière promotion, quand les étiquettes ne laissent aucun doute sur leur ordre."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from anyascii import anyascii

SPAN = re.compile(r"(?<![\d/-])((?:19|20)?\d\d) ?[-/_] ?((?:19|20)?\d\d)(?!\d|[-/]\d\d)")
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
CALENDAR_SEASONS = {"printemps": 1, "ete": 2, "automne": 3}  # l'hiver ouvre ou ferme l'année
ACADEMIC_SEASONS = {"automne": 1, "hiver": 2, "printemps": 3, "ete": 4}
# Ce qui se numérote dans le temps, contrairement à « groupe 2 » ou à « M2 ».
PERIODS = {"", "p", "promo", "promotion", "cohorte", "annee", "s", "sem", "semestre", "session"}


class Period(NamedTuple):
    """Ce qu'une étiquette dit du temps."""

    years: tuple[int, ...]  # (), (2022,) ou (2021, 2022)
    ranks: dict[str, int]  # saison, semestre, numéro de promotion


def split_years(text: str) -> tuple[tuple[int, ...], str]:
    """Les années d'une étiquette, et le reste de son texte."""
    if span := SPAN.search(text):
        start, end = (int(year) % 100 for year in span.groups())
        length = (end - start) % 100
        if length == 1 or len(span[1]) == len(span[2]) == 4:
            start += 1900 if start >= 70 else 2000
            return (start, start + length), text.replace(span[0], " ")
    return tuple(map(int, YEAR.findall(text))), YEAR.sub(" ", text)


def parse_period(label: str) -> Period:
    """Lit « S2 2020 », « Automne 22-23 » ou « P9 »."""
    years, rest = split_years(anyascii(label).lower())
    numbered = re.findall(r"([a-z]*)\W*(\d+)", rest)
    ranks = {word: int(number) for word, number in numbered if word in PERIODS}
    if len(dict(numbered)) < len(numbered):  # une date, où rien ne distingue le jour du mois
        return Period(years, {})
    seasons = {1: CALENDAR_SEASONS, 2: ACADEMIC_SEASONS}.get(len(years), {})
    for word in re.findall("[a-z]+", rest):
        if word in seasons:
            ranks["saison"] = seasons[word]
    return Period(years, ranks)


def is_after(a: Period, b: Period) -> bool:
    """Vrai si `a` vient à coup sûr après `b`."""
    if a.years == b.years:
        comparable = a.ranks.keys() == b.ranks.keys() and a.ranks != b.ranks
        return comparable and all(a.ranks[word] >= b.ranks[word] for word in a.ranks)
    if len(a.years) == len(b.years):
        return all(ours > theirs for ours, theirs in zip(a.years, b.years))
    return bool(a.years and b.years) and min(a.years) > max(b.years)


def last_cohort(labels: Iterable[str]) -> str | None:
    """L'étiquette qui vient après toutes les autres, ou None si aucune ne le fait à coup sûr."""
    periods = {label: parse_period(label) for label in set(map(str, labels))}
    last = None
    for label, period in periods.items():
        if last is None or is_after(period, periods[last]):
            last = label
    if last is None:
        return None
    latest = periods.pop(last)
    return last if all(is_after(latest, other) for other in periods.values()) else None
