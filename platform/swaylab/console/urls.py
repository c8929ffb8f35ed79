from django.urls import path

from swaylab.console import (
    creating,
    design,
    job_pages,
    material,
    monitor,
    participant,
    participants,
    pay,
    people,
    recruit,
    room,
    studies,
)

urlpatterns = [
    path("", studies.overview, name="study"),
    path("status/", studies.status, name="status"),
    path("clone/", creating.clone, name="clone"),
    path("delete/", creating.delete, name="delete-study"),
    path("file/", studies.download, name="study-file"),
    path("design/", design.design, name="design"),
    path("design/<path:path>/", design.edit, name="edit"),
    path("material/<slug:name>/", material.material, name="material"),
    path("plan/", job_pages.plan, name="plan"),
    path("recruit/", recruit.recruit, name="recruit"),
    path("recruit/links/", recruit.tickets, name="tickets"),
    path("monitor/", monitor.monitor, name="monitor"),
    path("rooms/<int:number>/", room.room, name="room"),
    path("participants/", participants.participants, name="participants"),
    path("participants/key/", participants.key, name="key"),
    path("participants/<int:number>/", participant.person, name="person"),
    path("pay/", pay.pay, name="pay"),
    path("pay/<int:number>/", pay.batch, name="batch"),
    path("data/", job_pages.data, name="data"),
    path("people/", people.people, name="people"),
]
