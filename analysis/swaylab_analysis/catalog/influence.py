from swaylab.analyses import Analysis

ANALYSIS = Analysis(
    title="Influence in teams",
    summary="Who gains influence in a team, and which model forecasts it best.",
    function="swaylab_analysis.influence.command:run",
    inputs="influence.csv and answers.csv, and optionally messages.csv",
)
