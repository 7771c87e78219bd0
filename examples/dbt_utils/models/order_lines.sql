select * from {{ crossfoot.current_version(source('shop', 'order_lines')) }}
