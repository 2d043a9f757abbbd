from alembic import op

from shelfsort.coding.builtin import NAME, built_in
from shelfsort.store.database import Transaction
from shelfsort.store.schema import sql_beside

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    sql_beside(__file__)()
    Transaction(op.get_bind()).run(
        "add_taxonomy", name=NAME, decision_id=None, taxa=built_in().as_json()
    )
