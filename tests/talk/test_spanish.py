"""Spanish, as callers in Spain and Latin America speak it. The sentences are model-written."""

import unicodedata
from datetime import date, timedelta
from random import Random

import pytest

import sayagain
from sayagain.dialog.exchange import Reply
from sayagain.language.lexicon import lexicon_for
from sayagain.language.meaning import UNHEARD, Mention
from sayagain.language.numerals import numbers_at
from sayagain.language.speaking import Speaker
from sayagain.language.utterance import Utterance
from sayagain.talk.sentences import caller_sentence
from sayagain.task.word_lists import check_word_lists
from sayagain.wordlists import built_in

TRIP = {
    "destino": ["Madrid", "Sevilla", "León", "San Sebastián"],
    "día": {"type": "date"},
    "hora": {"type": "time"},
}
RECORD = {
    "cuenta": {"type": "digits", "length": 6},
    "código": {"type": "code", "pattern": "AAA999"},
    "nacimiento": {"type": "date", "range": ("today-100y", "today")},
    "apellido": ["Muñoz", "Jiménez", "Giménez", "Vaca", "Baca", "Llorente", "Carrasco"],
}
MADRID = {"destino": "Madrid"}


@pytest.fixture(scope="module")
def trip(line):
    return line("es", **TRIP)


@pytest.fixture(scope="module")
def record(line):
    return line("es-419", **RECORD)


def bare(text):
    """The text as a recognizer writes it that has no capitals, accents or punctuation."""
    letters = unicodedata.normalize("NFD", text.lower())
    return "".join(one for one in letters if one not in ",.¿?" and not unicodedata.combining(one))


def both_ways(line, text, *prompt, **context):
    """What is heard in the text, with and without its accents and punctuation. Doubt is not shown."""
    return {line.hears(form, *prompt, **context).replace("~", "=") for form in (text, bare(text))}


def test_the_lists_have_the_keys_of_the_english_ones():
    check_word_lists(built_in("es"), "es")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("veintiuno", 21),
        ("veintiún días", 21),
        ("treinta y dos", 32),
        ("treinta y una", 31),
        ("cien", 100),
        ("ciento cinco", 105),
        ("doscientos", 200),
        ("quinientas", 500),
        ("mil novecientos ochenta y cuatro", 1984),
        ("dos mil ciento uno", 2101),
        ("cien mil", 100_000),
        ("un millón", 1_000_000),
        ("un millón mil", 1_001_000),
        ("dos millones", 2_000_000),
        ("veintiún millones quinientos un mil doce", 21_501_012),
        ("cinco ciento dos", 5),
        ("veintidós tres", 22),
        ("doscientos trescientos", 200),
        ("una", 1),
        ("una mesa", None),
        ("un momento", None),
    ],
)
def test_cardinals(text, expected):
    numbers = numbers_at(Utterance(text, lexicon_for("es")), 0)
    assert (numbers[0].value if numbers else None) == expected


@pytest.mark.parametrize(
    "text",
    "Sí.|sí, señor|sí, es correcto|sí, está bien|vale, gracias|de acuerdo|eso es|claro que sí|cómo no|que sí|"
    "dale|sí, me viene bien|sí, sin problema|lo confirmo|sí, sí, es ese".split("|"),
)
def test_yes(trip, text):
    assert both_ways(trip, text, reads=MADRID) == {"yes"}


@pytest.mark.parametrize(
    "text",
    "No.|no, señor|no es correcto|no está bien|eso no es lo que dije|está mal|para nada|claro que no|"
    "creo que no|no me viene bien|no, gracias|no estoy de acuerdo|no lo confirmo|mejor no|sí, digo, no".split(
        "|"
    ),
)
def test_no(trip, text):
    assert both_ways(trip, text, reads=MADRID) == {"no"}


@pytest.mark.parametrize(
    "text",
    "no sé si es correcto|si usted lo dice|si hay sitio|vale, si es barato|vale, si es Madrid|si es posible|"
    "sí, si es por la tarde|sí, pero|sí, un momento|más o menos|tal vez|sí, ¿dígame?|sí, Bilbao|sí, soy yo|"
    "no hay problema|si Dios quiere|ya le confirmo|eso es imposible|seguro médico|¿no es correcto?|"
    "todo bien menos el destino|sí, buenas|espero que esté bien".split("|"),
)
def test_no_yes(trip, text):
    for form in (text, bare(text)):
        assert trip.reply(form, reads=MADRID).answer is not True, form


@pytest.mark.parametrize("text", ["el día sí", "Madrid sí"])
def test_a_yes_to_one_value_is_no_yes_to_all(trip, text):
    assert trip.reply(text, reads=MADRID | {"día": "2026-03-13"}, act="read_back").answer is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("no, Sevilla", "no, destino=Sevilla"),
        ("no, es Sevilla", "no, destino=Sevilla"),
        ("no, quiero ir a Sevilla", "no, destino=Sevilla"),
        ("sí, pero a León", "no, destino=León"),
        ("no es Madrid", "no, !destino=Madrid"),
        ("Madrid no", "no, !destino=Madrid"),
        ("Madrid no, Sevilla", "no, !destino=Madrid, destino=Sevilla"),
        ("Sevilla, no Madrid", "no, destino=Sevilla, !destino=Madrid"),
        ("no es Madrid sino Sevilla", "no, !destino=Madrid, destino=Sevilla"),
    ],
)
def test_no_against_not(trip, text, expected):
    assert both_ways(trip, text, reads=MADRID) == {expected}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("quiero ir a León, por favor", "destino=León"),
        ("creo que Sevilla", "destino=Sevilla"),
        ("Madrid, perdón, Sevilla", "destino=Sevilla"),
        ("cualquiera menos Sevilla", "!destino=Sevilla"),
        ("no quiero Sevilla", "!destino=Sevilla"),
        ("Sevilla no, gracias", "!destino=Sevilla"),
        ("¿cuánto cuesta ir a Sevilla?", "question"),
        ("un momento", "wait"),
        ("deme un segundo", "wait"),
        ("¿puede repetir?", "repeat"),
        ("¿mande?", "repeat"),
        ("quiero hablar con una persona", "person"),
        ("páseme con un agente", "person"),
        ("no quiero hablar con una persona", ""),
        ("para una persona", ""),
        ("cancelar", "cancel"),
        ("no cancele", ""),
        ("quiero cancelar mi cita", ""),
        ("quiero empezar de nuevo", "restart"),
        ("prefiero no decirlo", "skip"),
        ("¿qué opciones hay?", "options"),
    ],
)
def test_lists_and_requests(trip, text, expected):
    assert both_ways(trip, text, "destino") == {expected}


def test_punctuation_settles_a_no_where_there_is_any(trip):
    assert trip.hears("Sevilla, ¿no?", "destino") == "destino=Sevilla"
    assert trip.hears("León, no Sevilla", "destino") == "destino=León, !destino=Sevilla"
    assert trip.hears("León no, Sevilla", "destino") == "destino=Sevilla"
    assert trip.hears("león no sevilla", "destino").startswith("destino~")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mañana", "2026-03-11"),
        ("mañana por la mañana", "2026-03-11"),
        ("pasado mañana", "2026-03-12"),
        ("esta mañana", "2026-03-10"),
        ("antier", "2026-03-08"),
        ("el viernes en la mañana", "2026-03-13"),
        ("el viernes de mañana", "2026-03-13"),
        ("el próximo viernes", "2026-03-13"),
        ("el miércoles que viene", "2026-03-18"),
        ("el viernes pasado", "2026-03-06"),
        ("el lunes pasado", "2026-03-02"),
        ("este lunes pasado", "2026-03-09"),
        ("el viernes de la semana que viene", "2026-03-20"),
        ("el 3 de marzo de 1984", "1984-03-03"),
        ("3 de marzo de 1.984", "1984-03-03"),
        ("tres de marzo del ochenta y cuatro", "1984-03-03"),
        ("el 5 del 4 del 62", "1962-04-05"),
        ("primero de mayo", "2026-05-01"),
        ("1.º de mayo", "2026-05-01"),
        ("el treinta y uno de marzo", "2026-03-31"),
        ("el 20 del mes que viene", "2026-04-20"),
        ("el último viernes de abril", "2026-04-24"),
        ("dentro de una semana", "2026-03-17"),
        ("de hoy en ocho", "2026-03-17"),
        ("hace tres días", "2026-03-07"),
        ("Nochebuena", "2026-12-24"),
        ("el cinco por la tarde", "2026-04-05"),
        ("el 3 de abril de 2027 por la tarde", "2027-04-03"),
        ("el viernes no puedo, pero el sábado sí", "2026-03-14"),
        ("por la mañana", None),
        ("cualquier día menos el viernes", None),
        ("creo que no puedo el viernes", None),
        ("el viernes no me viene bien", None),
        ("el viernes mejor no", None),
        ("mañana imposible", None),
        ("antes del viernes", None),
        ("una cita", None),
    ],
)
def test_dates(trip, text, expected):
    assert both_ways(trip, text, "día") == {f"día={expected}" if expected else ""}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a las cuatro y media de la tarde", "16:30"),
        ("a las nueve de la mañana", "09:00"),
        ("a la una", "13:00"),
        ("una y diez de la tarde", "13:10"),
        ("una y media", "13:30"),
        ("la una menos cuarto", "12:45"),
        ("las ocho menos veinte de la mañana", "07:40"),
        ("un cuarto para las ocho de la noche", "19:45"),
        ("diez para las cinco", "16:50"),
        ("cuatro y veinte", "16:20"),
        ("a las quince horas con treinta minutos", "15:30"),
        ("17 horas", "17:00"),
        ("a las veinte y cuarto", "20:15"),
        ("las doce de la noche", "00:00"),
        ("doce y media de la mañana", "12:30"),
        ("doce y media de la madrugada", "00:30"),
        ("once y media del mediodía", "11:30"),
        ("a las dos del mediodía", "14:00"),
        ("4:30 p. m.", "16:30"),
        ("por la tarde a las siete", "19:00"),
        ("somos cinco para las nueve de la noche", "21:00"),
        ("a las tres con dos niños", "15:00"),
        ("dentro de dos horas", None),
        ("después de las tres", None),
        ("entre las tres y cinco", None),
        ("a las tres no puedo", None),
        ("las dos personas", None),
        ("una mesa", None),
    ],
)
def test_times(trip, text, expected):
    assert both_ways(trip, text, "hora") == {f"hora={expected}" if expected else ""}


def test_dates_and_times_together(trip):
    assert trip.hears("mañana a las nueve de la mañana") == "día=2026-03-11, hora=09:00"
    assert trip.hears("el 20 para las tres", "día") == "día~2026-03-20, hora~15:00"
    assert trip.hears("a las siete", "hora") == "hora~07:00"
    assert trip.hears("no, por la mañana no", reads={"hora": "08:00"}) == "no, hora=20:?"
    assert trip.hears("sí, de la mañana", reads={"hora": "12:00"}) == "yes, hora=12:?"


@pytest.mark.parametrize(
    ("slot", "text", "expected"),
    [
        ("cuenta", "treinta y dos, quince, cero nueve", "321509"),
        ("cuenta", "cinco, ciento veinte, cuarenta", "512040"),
        ("cuenta", "doble cero siete triple uno", "007111"),
        ("cuenta", "tres ceros, uno, dos y tres", "000123"),
        ("código", "be de Barcelona, ene de Navarra, uve, 4 5 6", "BNV456"),
        ("código", "a de ele 1 2 3", "ADL123"),
        ("código", "equis, i griega, zeta, ciento veinte", "XYZ120"),
        ("código", "doble u, be larga, ve corta, uno, dos y tres", "WBV123"),
        ("nacimiento", "tres de marzo de mil novecientos ochenta y cuatro", "1984-03-03"),
        ("nacimiento", "nací el primero de mayo del dos mil uno", "2001-05-01"),
        ("apellido", "eme, u, eñe de España, o, zeta", "Muñoz"),
        ("apellido", "elle o erre e ene te e", "Llorente"),
        ("apellido", "ce a doble erre a ese ce o", "Carrasco"),
        ("apellido", "Jiménez con ge", "Giménez"),
        ("apellido", "Baca con uve", "Vaca"),
    ],
)
def test_characters(record, slot, text, expected):
    assert both_ways(record, text, slot) == {f"{slot}={expected}"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("no, termina en nueve", "no, cuenta=?????9"),
        ("no termina en seis", "no"),
        ("no, el último es un siete", "no, cuenta=?????7"),
        ("es un nueve, no un cinco", "cuenta=????9?"),
    ],
)
def test_corrections_of_a_number(record, text, expected):
    assert both_ways(record, text, reads={"cuenta": "123456"}) == {expected}


def drawn(slot, rng):
    if slot.type == "date":
        return slot.split(str(date(1930, 1, 1) + timedelta(rng.randrange(34_000))))
    return [rng.choice(part.values) for part in slot.parts]


@pytest.mark.parametrize("name", ["día", "hora", "nacimiento", "cuenta", "código"])
def test_values_come_back_as_prompts_and_callers_word_them(trip, record, name):
    form, rng = trip if name in TRIP else record, Random(1)
    slot, speaker, context = form.task.slots[name], Speaker(form.task.lexicon), form.context(name)
    for _ in range(100):
        pieces = drawn(slot, rng)
        reply = Reply(mentions=tuple(Mention(name, ((one, None),), at) for at, one in enumerate(pieces)))
        sentence = caller_sentence(form.task, context.move, reply, rng)
        for text in (slot.say(pieces, speaker), slot.say_in_doubt(pieces, speaker), sentence):
            assert form.hears(text, name).replace("~", "=") == f"{name}={slot.join(pieces)}", text


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (("1984", "03", "03"), "3 de marzo de 1984"),
        (("1984", "03", UNHEARD), "marzo de 1984"),
        ((UNHEARD, "03", "03"), "3 de marzo"),
        ((UNHEARD, "03", UNHEARD), "marzo"),
        (("1984", UNHEARD, UNHEARD), "1984"),
    ],
)
def test_a_date_is_said_with_only_the_links_that_it_needs(trip, pieces, expected):
    assert trip.task.slots["día"].say(pieces, Speaker(trip.task.lexicon)) == expected


@pytest.mark.parametrize("language", ["es", "es-419"])
def test_a_call(language):
    slots = {"fecha": {"type": "date", "range": ["today", "today+90"], "must_confirm": True}}
    policy = sayagain.policy_for({"language": language, "slots": slots, "actions": ["ask", "confirm"]})
    call = policy.start(today=date(2027, 3, 10))
    assert call.prompt.text == "¿Qué día le viene bien?"
    call.hear("Pues mañana por la mañana, si es posible.")
    assert "jueves 11 de marzo" in call.prompt.text
    call.hear("no pasado manana")
    assert "viernes 12 de marzo" in call.prompt.text
    call.hear("si eso es")
    assert (call.outcome, call.values) == ("completed", {"fecha": "2027-03-12"})
