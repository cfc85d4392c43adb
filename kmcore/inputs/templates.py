"""A small example of each shape, to fill in."""

TEMPLATES = {
    "cohorts": (
        "Cohort,Month 0,Month 1,Month 2,Month 3\n"
        "January,1000,820,700,640\n"
        "February,800,670,560,\n"
        "March,1200,950,,\n"
    ),
    "durations": (
        "customer,months,left,group\n"
        "A,3,yes,Monthly\n"
        "B,12,no,Monthly\n"
        "C,7,yes,Monthly\n"
        "D,12,yes,Annual\n"
        "E,18,no,Annual\n"
    ),
    "dates": (
        "customer,start date,end date,group\n"
        "A,2024-01-15,2024-04-15,Monthly\n"
        "B,2024-02-01,,Monthly\n"
        "C,2024-03-10,2024-10-10,Monthly\n"
        "D,2024-01-20,2025-01-20,Annual\n"
        "E,2024-06-05,,Annual\n"
    ),
    "snapshots": (
        "customer,month,status,group\n"
        "A,2024-01,active,Basic\n"
        "A,2024-02,active,Basic\n"
        "A,2024-03,cancelled,Basic\n"
        "B,2024-01,active,Pro\n"
        "B,2024-02,active,Pro\n"
        "B,2024-03,active,Pro\n"
        "C,2024-02,active,Basic\n"
        "C,2024-03,cancelled,Basic\n"
    ),
    "life-table": ("month,at risk,left\n1,1000,180\n2,790,110\n3,640,60\n4,520,35\n"),
    "activity": (
        "user,date,group\n"
        "A,2024-01-03,Web\n"
        "A,2024-01-20,Web\n"
        "B,2024-01-05,App\n"
        "B,2024-02-02,App\n"
        "B,2024-03-01,App\n"
        "B,2024-03-28,App\n"
        "C,2024-01-18,Web\n"
    ),
}
