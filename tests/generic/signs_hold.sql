{% test signs_hold(
    model, key, kind=none, amount=none, inflows=none, outflows=none, either=none, written='signed', currency=none,
    event_time=none
) %}
{% if not crossfoot.can_read_columns() %}{{ return(crossfoot.not_built()) }}{% endif %}

{% set target = crossfoot.side('target', model) %}
{% set signs = crossfoot.signs_of(target, {
    'kind': kind, 'amount': amount, 'inflows': inflows, 'outflows': outflows, 'either': either, 'written': written
}) %}
{% set shown = crossfoot.reference_text([{'target': signs.kind}, {'target': signs.amount}]) %}

select
    {{ crossfoot.faulty_records(target, crossfoot.required_names(key, 'key'), shown, signs.money, currency, event_time) }},
    'The sign is wrong for this kind, or the kind or the amount is unknown' as _detail
from {{ target.rows }}
where {{ crossfoot.wrong_sign(signs) }}
{% endtest %}
