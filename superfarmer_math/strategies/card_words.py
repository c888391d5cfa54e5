"""What a card says, in English, Polish and Danish: its phrases, and the grammar of its animals.

`cards.py` decides which phrases a card needs, and fills them in from the rules that it plays by.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import display_name
from superfarmer_math.game.vocabulary import read_name

_PHRASES: dict[str, tuple[str, str, str]] = {
    "and": ("and", "i", "og"),
    "nor": ("or", "ani", "eller"),
    # A rule's conditions.
    "at least": ("{} or more {}", "co najmniej {} {}", "mindst {} {}"),
    "at most": ("at most {} {}", "najwyżej {} {}", "højst {} {}"),
    "exactly": ("exactly {} {}", "dokładnie {} {}", "præcis {} {}"),
    "between": ("{} to {} {}", "od {} do {} {}", "fra {} til {} {}"),
    "rule": ("with {}, {}", "jeśli {}, {}", "har du {}, så {}"),
    # A rule's move.
    "win": (
        "if one exchange wins the game, make it",
        "jeśli jedna wymiana daje ci wygraną, zrób ją",
        "kan du vinde spillet ved at bytte én gang, så gør det",
    ),
    "buy": ("buy {}", "kup {}", "køb {}"),
    "give": ("give {} for {}", "wymień {} na {}", "byt {} til {}"),
    # Above and below the rules.
    "head": (
        "Before each roll, follow the first rule that fits and that you can carry out.",
        "Przed każdym rzutem zastosuj pierwszą zasadę, która pasuje i którą da się wykonać.",
        "Før hvert kast skal du følge den første regel, der passer, og som du kan udføre.",
    ),
    "roll": (
        "If none fits, just roll.",
        "Jeśli żadna nie pasuje, po prostu rzuć kostkami.",
        "Hvis ingen passer, så kast bare terningerne.",
    ),
    "pay": (
        "To buy, pay{} with the biggest animals first ({}), "
        "but never with your last one of a kind.",
        "Kupując, płać{} najpierw największymi zwierzętami ({}), "
        "ale nigdy ostatnim zwierzęciem danego rodzaju.",
        "Når du køber, så betal{} med de største dyr først ({}), "
        "men aldrig med dit sidste af en slags.",
    ),
    "at a rate": (
        " at a rate that your rules have",
        " według waszej tabeli wymian,",
        " til en kurs, som jeres regler har,",
    ),
    "tuned": (
        "The card is tuned for the classic game. What your rules forbid is left out.",
        "Karta jest ułożona do gry klasycznej. Pominięto to, czego wasze zasady zabraniają.",
        "Kortet er lavet til det klassiske spil. Det, som jeres regler forbyder, er udeladt.",
    ),
    "tuned elsewhere": (
        "The card is tuned for other rules. What yours forbid is left out.",
        "Karta jest ułożona do innych zasad. Pominięto to, czego wasze zabraniają.",
        "Kortet er lavet til andre regler. Det, som jeres forbyder, er udeladt.",
    ),
    # The rest of the printed page.
    "title": (
        "Superfarmer: what to exchange",
        "Superfarmer: co wymieniać",
        "Superfarmer: byt klogt",
    ),
    "classic": ("The classic game", "Gra klasyczna", "Det klassiske spil"),
    "dynamic": ("The dynamic game", "Gra dynamiczna", "Det dynamiske spil"),
    "badger": ("The game with the badger", "Gra z borsukiem", "Spillet med grævlingen"),
    "badger_fast": (
        "The fast game with the badger",
        "Szybka gra z borsukiem",
        "Det hurtige spil med grævlingen",
    ),
    "house rules": ("House rules", "Zasady domowe", "Husregler"),
    "rulebook": (
        "{}, with the rulebook's exchanges",
        "{}, wymiany według instrukcji",
        "{}, hvor man bytter efter regelhæftet",
    ),
    "printed": (
        "{}, with only the rates printed on the board",
        "{}, wymiany tylko według tabeli na planszy",
        "{}, hvor man kun bytter efter tabellen på pladen",
    ),
    "goal": (
        "To win, you need {}.",
        "Aby wygrać, musisz mieć {}.",
        "For at vinde skal du have {}.",
    ),
    "skip": (
        "Skip a rule if you cannot pay, or if the stock has none of what you would get.",
        "Pomiń zasadę, jeśli nie masz czym zapłacić albo w stadzie głównym nie ma żadnego ze "
        "zwierząt, które masz dostać.",
        "Spring en regel over, hvis du ikke kan betale, eller hvis banken ikke har nogen af de "
        "dyr, du skulle have.",
    ),
    "skip if short": (
        "Skip a rule if you cannot pay, or if the stock lacks any of what you would get.",
        "Pomiń zasadę, jeśli nie masz czym zapłacić albo w stadzie głównym brakuje któregoś ze "
        "zwierząt, które masz dostać.",
        "Spring en regel over, hvis du ikke kan betale, eller hvis banken ikke har alle de dyr, "
        "du skulle have.",
    ),
    "one exchange": (
        "Make only one exchange, then roll.",
        "Zrób tylko jedną wymianę, a potem rzuć kostkami.",
        "Byt kun én gang, og kast så terningerne.",
    ),
    "more exchanges": (
        "Your rules allow more than one exchange in a turn, but the card makes only one.",
        "Wasze zasady pozwalają na więcej wymian w turze, ale karta korzysta tylko z jednej.",
        "Jeres regler tillader, at man bytter flere gange i en tur, men kortet bytter kun én gang.",
    ),
    "limit": (
        "You may hold at most {}: the stock gives you no more.",
        "Możesz mieć najwyżej {}: więcej ze stada głównego nie dostaniesz.",
        "Du må højst have {}: flere giver banken dig ikke.",
    ),
    "joker": (
        "The card does not cover the badger: use it as your rules say.",
        "Karta nie uwzględnia borsuka: używaj go zgodnie z waszymi zasadami.",
        "Kortet tager ikke højde for grævlingen: brug den, som jeres regler siger.",
    ),
    "rates": ("Exchange rates", "Tabela wymian", "Byttekurser"),
    "worth": ("{} is worth {}", "{} ma wartość {}", "{} har værdien {}"),
    "rulebook rates": (
        "Exchange one animal for any mix of the same worth, or the other way round.",
        "Jedno zwierzę wymienisz na dowolne inne o tej samej łącznej wartości, albo odwrotnie.",
        "Byt ét dyr til en blanding af dyr med samme værdi, eller omvendt.",
    ),
    "printed rates": (
        "Only these exchanges count, in either direction.",
        "Dozwolone są tylko te wymiany, w obie strony.",
        "Man må kun bytte efter disse kurser, men gerne begge veje.",
    ),
    "predators": ("The fox and the wolf", "Lis i wilk", "Ræven og ulven"),
    "fox": (
        "The fox takes a small dog. If you have none, it takes {}.",
        "Lis zabiera małego psa. Jeśli go nie masz, {}.",
        "Ræven tager en lille hund. Har du ingen, tager den {}.",
    ),
    "wolf": (
        "The wolf takes a big dog. If you have none, it takes {}.",
        "Wilk zabiera dużego psa. Jeśli go nie masz, {}.",
        "Ulven tager en stor hund. Har du ingen, tager den {}.",
    ),
    "fox, no dog": ("The fox takes {}.", "Gdy wypadnie lis, {}.", "Ræven tager {}."),
    "wolf, no dog": ("The wolf takes {}.", "Gdy wypadnie wilk, {}.", "Ulven tager {}."),
    "all": ("all your {}", "tracisz wszystkie {}", "alle dine {}"),
    "but one": ("{} but one", "{} oprócz jednego", "{} undtagen én"),
    "but": ("{} but {}", "{} oprócz {}", "{} undtagen {}"),
    "nothing": ("nothing", "nic nie tracisz", "ingenting"),
    "quality": ("How good is this card?", "Jak dobra jest ta karta?", "Hvor godt er kortet?"),
    "turns": (
        "Playing alone by this card, you win in {} turns on average. "
        "The best possible play takes {} turns, so the card takes {}% longer.",
        "Grając w pojedynkę według tej karty, wygrasz średnio po {} tury. "
        "Najlepsza możliwa gra trwa średnio {} tury, więc z kartą grasz o {}% dłużej.",
        "Spiller du alene efter kortet, vinder du i gennemsnit efter {} ture. "
        "Det bedst mulige spil tager {} ture, så kortet bruger {}\N{NO-BREAK SPACE}% flere.",
    ),
}


class Language:
    """English, from which the other languages differ in their phrases and their nouns."""

    _column = 0
    _decimal_mark = "."

    def say(self, phrase: str, *parts: object) -> str:
        """One of the phrases, with its gaps filled."""
        return _PHRASES[phrase][self._column].format(*parts)

    def noun(self, animal: str, count: int = 1) -> str:
        """An animal's name after a count, as the subject of a sentence or in a table."""
        return display_name(animal, count)

    def counted(self, animal: str, count: int) -> str:
        """Its name after a count, as what one has, gives or gets."""
        return self.noun(animal, count)

    def one(self, animal: str) -> str:
        """As in "buy a horse"."""
        return f"a {self.noun(animal)}"

    def none(self, animal: str) -> str:
        """As in "with no horse"."""
        return f"no {self.noun(animal)}"

    def between(self, animal: str, least: int, most: int) -> str:
        """As in "with 2 to 4 horses"."""
        return self.say("between", least, most, self.noun(animal, most))

    def having(self, tests: Sequence[tuple[str, bool]]) -> str:
        """A rule's conditions in one clause. Each comes with whether it asks for none."""
        return self.listed(text for text, _ in tests)

    def herd(self, herd: Herd) -> str:
        """As in "give 6 rabbits and 1 sheep"."""
        return self.listed(f"{n} {self.counted(animal, n)}" for animal, n in herd.held().items())

    def listed(self, items: Iterable[str], last_link: str = "and") -> str:
        """As in "rabbits, sheep and pigs"."""
        *firsts, last = items
        return f"{', '.join(firsts)} {self.say(last_link)} {last}" if firsts else last

    def decimal(self, number: float, places: int) -> str:
        """A number with the language's decimal mark."""
        return f"{number:.{places}f}".replace(".", self._decimal_mark)


class _PolishNoun(NamedTuple):
    nominative: str
    accusative: str
    genitive: str
    plural: str  # For animals, the nominative and the accusative are alike.
    genitive_plural: str


class _Polish(Language):
    _column, _decimal_mark = 1, ","
    _NOUNS: ClassVar[Mapping[str, _PolishNoun]] = {
        "rabbit": _PolishNoun("królik", "królika", "królika", "króliki", "królików"),
        "sheep": _PolishNoun("owca", "owcę", "owcy", "owce", "owiec"),
        "pig": _PolishNoun("świnia", "świnię", "świni", "świnie", "świń"),
        "cow": _PolishNoun("krowa", "krowę", "krowy", "krowy", "krów"),
        "horse": _PolishNoun("koń", "konia", "konia", "konie", "koni"),
        "small_dog": _PolishNoun(
            "mały pies", "małego psa", "małego psa", "małe psy", "małych psów"
        ),
        "big_dog": _PolishNoun("duży pies", "dużego psa", "dużego psa", "duże psy", "dużych psów"),
    }

    def noun(self, animal: str, count: int = 1) -> str:
        """A count that ends in 2, 3 or 4, but not in 12 to 14, takes the plain plural."""
        forms = self._NOUNS[animal]
        if count == 1:
            return forms.nominative
        is_few = count % 10 in (2, 3, 4) and count % 100 not in (12, 13, 14)
        return forms.plural if is_few else forms.genitive_plural

    def counted(self, animal: str, count: int) -> str:
        return self.one(animal) if count == 1 else self.noun(animal, count)

    def one(self, animal: str) -> str:
        return self._NOUNS[animal].accusative

    def none(self, animal: str) -> str:
        return self._NOUNS[animal].genitive

    def between(self, animal: str, least: int, most: int) -> str:
        return self.say("between", least, most, self._NOUNS[animal].genitive_plural)

    def having(self, tests: Sequence[tuple[str, bool]]) -> str:
        """What one lacks needs a verb of its own, since the negation changes its case."""
        held = [text for text, is_none in tests if not is_none]
        lacked = [text for text, is_none in tests if is_none]
        clauses = [f"masz {self.listed(held)}"] if held else []
        clauses += [f"nie masz {self.listed(lacked, 'nor')}"] if lacked else []
        return ", a ".join(clauses)


class _Danish(Language):
    _column, _decimal_mark = 2, ","
    _NOUNS: ClassVar[Mapping[str, tuple[str, str, str]]] = {  # The article, singular and plural.
        "rabbit": ("en", "kanin", "kaniner"),
        "sheep": ("et", "får", "får"),
        "pig": ("en", "gris", "grise"),
        "cow": ("en", "ko", "køer"),
        "horse": ("en", "hest", "heste"),
        "small_dog": ("en", "lille hund", "små hunde"),
        "big_dog": ("en", "stor hund", "store hunde"),
    }

    def noun(self, animal: str, count: int = 1) -> str:
        _, singular, plural = self._NOUNS[animal]
        return singular if count == 1 else plural

    def one(self, animal: str) -> str:
        article, singular, _ = self._NOUNS[animal]
        return f"{article} {singular}"

    def none(self, animal: str) -> str:
        return f"ingen {self.noun(animal, 0)}"


LANGUAGES: Mapping[str, Language] = {"en": Language(), "pl": _Polish(), "da": _Danish()}


def read_language(language: object) -> Language:
    """The language with this code, or an error that lists the codes."""
    return LANGUAGES[read_name(language, LANGUAGES, "language")]
