{#- The events are picked before the last of each is, so only theirs are held in memory. -#}
with exception_events as (from {{ events }} semi join ({{ keys }}) using (key))

from ({% with ledger = '' %}{% include 'ledger/views/exceptions.sql' %}{% endwith %})
