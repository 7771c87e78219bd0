set standard_conforming_strings = on;
set datestyle = 'ISO, YMD';
set extra_float_digits = 1;
set timezone = {{ zone | literal }};
set lock_timeout = '{{ lock_wait }}s';
{# The connection holds the lock, so it must outlast a long build, and end soon after its process or its host. #}
set tcp_keepalives_idle = 60;
set tcp_keepalives_interval = 10;
set tcp_keepalives_count = 6;
{% if version >= 140000 %}
set idle_session_timeout = 0;
do $$ begin
    set client_connection_check_interval = '1s';
exception when invalid_parameter_value then
    null; {# Not every platform has it. #}
end $$;
{% endif %}
