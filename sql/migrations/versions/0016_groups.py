from shelfsort.store.schema import sql_beside

revision = "0016"
down_revision = "0012"
upgrade = sql_beside(__file__)
