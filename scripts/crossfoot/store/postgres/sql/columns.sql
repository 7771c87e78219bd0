select attname as name, format_type(atttypid, atttypmod) as type
from pg_attribute
where attrelid = cast(%s as regclass) and attnum > 0 and not attisdropped
order by attnum
