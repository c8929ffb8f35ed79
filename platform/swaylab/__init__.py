"""The platform. Its packages follow a study's way, and each imports only those before it.

The order is engine, studies, rooms, participants, attendance, payments, lobby, exports, rehearsals,
privacy, pages and console. `server` and `commands` put them to work.
"""
