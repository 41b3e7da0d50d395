import pytest

from core.tables import read_sheets
from documents.retention.schedule.importing import import_schedule
from documents.retention.schedule.reading import read_schedule

HEADER = "Código;Assunto;Fase corrente;Fase intermediária;Destinação final\n"


@pytest.fixture
def load(db):
    def load(rows, name="First", header=HEADER, **options):
        table = read_schedule(read_sheets((header + rows).encode(), "table.csv"))
        return import_schedule(table, name, None, **options), table

    return load


@pytest.fixture
def edition(load):
    rows = "100;Frota;;;\n110;Multas de trânsito;2 anos;8 anos;Eliminação\n120;Licenças;1 ano;-;Permanente\n"
    return load(rows)[0]
