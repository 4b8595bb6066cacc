import pytest

import sayagain

from .calls import likeliest, policy_of, talk

EMAIL, PHONE = {"type": "email"}, {"type": "phone"}
HEARD = "jo dot marsh 42 at gmail dot com"


@pytest.mark.parametrize(
    ("turns", "address"),
    [
        (["my email is john dot smith at gmail dot com"], "john.smith@gmail.com"),
        (["It's J-O-E dot M-A-R-S-H at G mail dot com."], "joe.marsh@gmail.com"),
        (["John Smith at Gmail.com"], "johnsmith@gmail.com"),
        (["johnsmith.gmail.com"], "johnsmith@gmail.com"),
        (["you can reach me at jo dot li at yahoo dot co dot uk thanks"], "jo.li@yahoo.co.uk"),
        (["mike nineteen eighty four at hotmail"], "mike1984@hotmail.com"),
        (["sara, that's S A R A, underscore jones at outlook dot com"], "sara_jones@outlook.com"),
        (["john smith at gmail dot com, that's J O N"], "jonsmith@gmail.com"),
        (["sara with an h dot lee at aol.com"], "sarah.lee@aol.com"),
        (["um, it's b as in bravo o b double 7 at gmale dot com"], "bob77@gmail.com"),
        (["k patel oh seven at gmail dot con"], "kpatel07@gmail.com"),
        (["bob smith all one word at comcast dot net"], "bobsmith@comcast.net"),
        (["j smith at u mass dot e d u"], "jsmith@umass.edu"),
        (["a.b+tag@sub.example.co.uk"], "a.b+tag@sub.example.co.uk"),
        (["jo marsh", "gmail dot com"], "jomarsh@gmail.com"),
        (["j o m a", "r s h at gmail dot com"], "jomarsh@gmail.com"),
        ([HEARD, "no, it's hotmail"], "jo.marsh42@hotmail.com"),
        ([HEARD, "no, dot org"], "jo.marsh42@gmail.org"),
        ([HEARD, "no, there's no dot"], "jomarsh42@gmail.com"),
        ([HEARD, "no, underscore not dot"], "jo_marsh42@gmail.com"),
        ([HEARD, "no, forty three"], "jo.marsh43@gmail.com"),
        ([HEARD, "no, it's M A R C H"], "jo.march42@gmail.com"),
        ([HEARD, "no, N not M"], "jo.narsh42@gmail.com"),
        ([HEARD, "no, joe with an e"], "joe.marsh42@gmail.com"),
    ],
)
def test_addresses_as_people_give_them(turns, address):
    assert likeliest(talk(EMAIL, *turns)) == address


@pytest.mark.parametrize(
    ("slot", "language", "text", "value"),
    [
        (EMAIL, "fr", "c'est marie point dupont arobase orange point f r", "marie.dupont@orange.fr"),
        (EMAIL, "fr", "jean tiret luc tiret du bas 75 arobase gmail point com", "jean-luc_75@gmail.com"),
        (
            EMAIL,
            "es",
            "mi correo es maría guion bajo lópez arroba hotmail punto es",
            "maria_lopez@hotmail.es",
        ),
        (EMAIL, "es", "jota o ese e punto ruiz arroba gmail punto com", "jose.ruiz@gmail.com"),
        (PHONE, "fr", "zéro six douze trente-quatre cinquante-six soixante-dix-huit", "+33612345678"),
        (PHONE, "es", "seis doce treinta y cuatro cincuenta y seis setenta y ocho", "+34612345678"),
    ],
)
def test_other_languages(slot, language, text, value):
    assert likeliest(talk(slot, text, language=language)) == value


@pytest.mark.parametrize("text", ["what do you need that for?", "I don't have one", "Tuesday", "yes", "at"])
def test_other_talk_is_no_address(text):
    call = talk(EMAIL, text)
    assert likeliest(call) is None and "So far" not in call.prompt.text


def test_an_address_is_spelled_back_and_only_its_doubtful_side_is_asked_for():
    assert "J O, dot, M A R S H, 4 2, at gmail dot com" in talk(EMAIL, HEARD).prompt.text
    call = talk(EMAIL, HEARD, "no")
    assert "the part before the at sign" in call.prompt.text
    call.hear("j o e dot m a r s h 4 2")
    call.hear("yes")
    assert call.values == {"item": "joe.marsh42@gmail.com"}


def test_saying_an_address_mends_a_letter_of_its_spelling():
    call = talk(EMAIL, "smith at gmail dot com", "no", "j dot f m i t h", "no", "j dot smith")
    assert likeliest(call) == "j.smith@gmail.com"


@pytest.mark.parametrize(
    ("turns", "number"),
    [
        (["my number is (617) 555-0142 thanks"], "+16175550142"),
        (["six one seven triple five oh one forty two"], "+16175550142"),
        (["six one seven five five five twelve hundred"], "+16175551200"),
        (["area code 617, and the number is 555 0142"], "+16175550142"),
        (["plus four four two zero seven nine four six zero nine five eight"], "+442079460958"),
        (["617 555 0142, no sorry, 0143"], "+16175550143"),
        (["617", "555", "0142"], "+16175550142"),
        (["617 555 0142", "no, it ends in 43"], "+16175550143"),
        (["617 555 0142", "no the area code is 508"], "+15085550142"),
        (["617 555 0142", "no, three not two"], "+16175550143"),
        (["#6175550142"], "+16175550142"),
    ],
)
def test_numbers_as_people_give_them(turns, number):
    assert likeliest(talk(PHONE, *turns)) == number


def test_a_local_number_is_asked_for_its_area_code():
    call = talk(PHONE, "555 0142")
    assert call.prompt.text == "So far I have 5 5 5, 0 1 4 2. What is the area code?"
    call.hear("617")
    assert likeliest(call) == "+16175550142"


def test_a_number_that_cannot_exist_is_said_to_be_so():
    call = talk(PHONE, "555 123 4567")
    assert likeliest(call) is None and "valid phone number" in call.prompt.text


def test_a_phone_number_and_a_zip_code_in_one_breath_are_told_apart():
    call = policy_of({"phone": PHONE, "zip": {"type": "postcode"}, "email": EMAIL}).start()
    call.hear("my number is 617 555 0142, my zip is 02108 and my email is jo42 at gmail dot com")
    found = [likeliest(call, name) for name in ("phone", "zip", "email")]
    assert found == ["+16175550142", "02108", "jo42@gmail.com"]


def test_a_country_without_phone_numbers_is_refused():
    with pytest.raises(sayagain.InputError, match="no phone numbers"):
        policy_of({"phone": PHONE | {"region": "AQ"}})
