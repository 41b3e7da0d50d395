import pytest

from documents.fields.extraction import InvalidValueError, parse_value
from documents.fields.extraction.layout import Layout
from documents.fields.extraction.values import scan, written
from documents.reading.boxes import PageWords, Word

BANK = "00190.50095 40144.816069 06809.350314 3 37370000000100"
BILL = "83640000001-1 33120138000-2 81288462711-6 08013618155-1"
TAX = "85890000460-9 52460179160-5 60759305086-5 83148300001-0"
KEY = "5206 0433 0099 1100 2506 5501 2000 0007 8002 6730 1615"


@pytest.mark.parametrize(
    ("type", "printed", "shown"),
    [
        ("boleto", BANK, BANK),
        ("boleto", BANK.replace(".", "").replace(" ", ""), BANK),
        ("boleto", BILL.replace("-", " "), BILL),
        ("boleto", TAX, TAX),
        ("nfe_key", KEY.replace(" ", "."), KEY),
        ("plate", "abc 1234", "ABC-1234"),
        ("plate", "BRA-2E19", "BRA2E19"),
        ("cep", "01.310-100", "01310-100"),
        ("cpf_cnpj", "52998224725", "529.982.247-25"),
        ("cpf_cnpj", "12abc34501de35", "12.ABC.345/01DE-35"),
    ],
)
def test_a_code_is_kept_bare_and_shown_as_people_write_it(type, printed, shown):
    value = parse_value(type, printed)
    assert value == "".join(filter(str.isalnum, shown))
    assert written(type, value) == shown


@pytest.mark.parametrize(("type", "printed"), [("boleto", BANK), ("boleto", BILL), ("nfe_key", KEY)])
def test_a_changed_digit_is_noticed(type, printed):
    value = parse_value(type, printed)
    for at, digit in enumerate(value):
        with pytest.raises(InvalidValueError):
            parse_value(type, value[:at] + str((int(digit) + 1) % 10) + value[at + 1 :])


@pytest.mark.parametrize(
    ("type", "printed"),
    [("plate", "AB-1234"), ("plate", "ABC12D4"), ("cep", "1310-100"), ("cep", "00000-000"), ("boleto", KEY)],
)
def test_a_code_of_another_form_is_invalid(type, printed):
    with pytest.raises(InvalidValueError):
        parse_value(type, printed)


@pytest.mark.parametrize(
    ("type", "printed"),
    [("boleto", BANK), ("boleto", BILL), ("nfe_key", KEY), ("plate", "BRA2E19"), ("cep", "01310-100")],
)
def test_a_code_is_found_among_other_text_even_with_its_groups_far_apart(type, printed):
    words = [
        Word(text, 150 * at, 0, 150 * at + 60, 10, 10)
        for at, text in enumerate(f"001-9 {printed} R$".split())
    ]
    (line,) = Layout({1: PageWords(2000, 100, tuple(words))}).lines
    assert [span.text for span in scan(line, type)] == [printed]
