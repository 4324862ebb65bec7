"""Django's PostGIS backend, with a health check that costs no round trip."""

import select

from django.contrib.gis.db.backends.postgis import base


class DatabaseWrapper(base.DatabaseWrapper):
    def is_usable(self) -> bool:
        """An idle connection has nothing to read, unless the server has said goodbye or hung up.

        Django's own check sends a query, which would be a large share of the cost of a phone's post.
        """
        if self.connection is None or self.connection.closed:
            return False
        socket = select.poll()
        socket.register(self.connection.fileno(), select.POLLIN)
        return not socket.poll(0)
