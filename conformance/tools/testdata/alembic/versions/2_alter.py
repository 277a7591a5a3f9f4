"""Changes the tables while they have rows."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade():
    op.alter_column("owners", "name", type_=sa.String(80), nullable=False, comment="As on the form")
    op.create_index("owners_by_name", "owners", [sa.text("lower(name)")], postgresql_where=sa.text("notes IS NULL"))
    op.alter_column("pets", "name", new_column_name="nickname")
    op.alter_column("pets", "weight", type_=sa.Numeric(5, 2), postgresql_using="weight::numeric")
    op.add_column("pets", sa.Column("vaccinated", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_unique_constraint("one_nickname", "pets", ["owner_id", "nickname"])
    op.create_check_constraint("has_weight", "pets", "weight > 0")


def downgrade():
    op.drop_constraint("has_weight", "pets")
    op.drop_constraint("one_nickname", "pets")
    op.drop_column("pets", "vaccinated")
    op.alter_column("pets", "weight", type_=sa.Text)
    op.alter_column("pets", "nickname", new_column_name="name")
    op.drop_index("owners_by_name")
    op.alter_column("owners", "name", type_=sa.String(40), nullable=True, comment=None)
