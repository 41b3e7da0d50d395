from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import RefusedError
from documents.processes import cleaned_process, number_key, process_in_name, process_in_path, usual_spelling

NUP, CNJ = "23000.012345/2024-11", "0001234-56.2024.8.26.0100"
NAMED = {
    NUP: """23000.012345_2024-11 | 23000.012345-2024-11.ZIP | SEI_23000.012345_2024_11 | 23000.0123452024-11
        | 23000.012345:2024-11 | 23000.012345∕2024–11 | 23000 012345 2024 11 | NUP 23000012345202411
        | Processo 23000.012345.2024-11 - Contrato 5 | 23000.012345_2024-11 (1).zip
        | 23000.012345_2024-11-20250102T101112Z-001.zip""",
    CNJ: f"{CNJ} | Autos {CNJ}.zip | 0001234_56_2024_8_26_0100",
    "123/2024": "Processo 123-2024 | PROC. Nº 0123_2024 | processo administrativo 123 de 2024 | proc123.2024",
}
UNNAMED = """2024 | 2024-01 | 01-2024 | 123-2024 | 2024-01-31 | 20240131 | lote 12 | scan_0001
    | Contrato 12-2024 | Processos 2024 | Processo 2024 | Processo 1 | Processamento 5-2024 | SEI 1234567
    | Processo 1-2024 a 9-2024 | Processo 123.456.789-09 | Processo SUSEP 15414.900123_2020-11
    | 20240131101112123 | 12.345.678_0001-95 | 23000.012345_2024-11 e 23000.054321_2024-11"""
DATES = ["%Y%m%d", "%d%m%Y", "%Y%m%d%H%M%S", "%Y%m%d_%H%M", "%d.%m.%Y", "%Y-%m-%d_%H", "%Y-%m", "%d-%m-%y"]


@pytest.mark.parametrize(("number", "names"), [*NAMED.items(), ("", UNNAMED)], ids=[*NAMED, "none"])
def test_a_name_gives_its_process_or_none(number, names):
    found = {name: process_in_name(name) for name in map(str.strip, names.split("|"))}
    assert found == dict.fromkeys(found, number)


@given(st.integers(1, 1899), st.integers(1990, 2040), st.sampled_from("-_. "))
def test_any_number_of_a_year_is_a_process(number, year, mark):
    assert process_in_name(f"Processo {number}{mark}{year}") == f"{number}/{year}"


def test_the_nearest_folder_counts_and_the_file_does_not():
    assert process_in_path(r"Processo 1-2023\Processo 2-2024\anexos\Processo 3-2024.pdf") == "2/2024"


@given(st.datetimes(datetime(1990, 1, 1), datetime(2040, 1, 1)), st.sampled_from(["", "lote ", "Processo "]))
def test_a_date_is_no_process(moment, word):
    assert [form for form in DATES if process_in_name(word + moment.strftime(form))] == []


@given(st.text("0123456789./-_ procesnº", max_size=30))
def test_a_spelling_is_settled_at_once(text):
    try:
        number = cleaned_process(text)
    except RefusedError:
        return
    assert not number or number_key(usual_spelling(number)) == number_key(number) != ""
