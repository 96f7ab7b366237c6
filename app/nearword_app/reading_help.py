"""What the reading options mean, for the command line's help and the OpenAPI document alike."""

FIELD = "Where a record's text is, if not in every field of prose. Repeatable."
ENCODING = "The text's encoding, if it is not UTF-8."
FORMAT = "The files' format, if it cannot be told from them."
ID_FIELD = "Where a record's id is; by default `id`, or else `_id`."
GROUP_BY = "Records that share this field's value, such as an order's number, are one document."
