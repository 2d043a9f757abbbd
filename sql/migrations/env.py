"""Alembic's entry point. `shelfsort.store.schema` hands it an open transaction."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table_schema="shelfsort"
)
context.run_migrations()
