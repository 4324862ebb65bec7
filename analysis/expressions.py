from django.db.models import BigIntegerField, Func


class EpochMs(Func):
    """A time as the core counts it, which spares building a datetime for each row."""

    template = "round(date_part('epoch', %(expressions)s) * 1000)::bigint"
    output_field = BigIntegerField()
