"""What headers and values say, in the languages that exports most often come in."""

import re
import unicodedata
from functools import lru_cache

from propcache.api import cached_property

_PARTS = re.compile(
    "customer|employee|member|account|user|subscription|tenure|duration|status|churn(?:ed)?|months?"
    "|years?|weeks?|days?|date|time|start|end|hire|birth|term(?:ination)?|cancel(?:l?ed|lation)?"
    "|created?|signup|join(?:ing|ed)?|exit|last|inactive|active|company|in|of|at|is|id"
)
_RUN_TOGETHER = re.compile(rf"\b(?!in|of|at)(?:{_PARTS.pattern}){{2,}}\b")


def plain(text: str) -> str:
    """Lower-case words without accents: 'YearsAtCompany' and 'years_at_company' are alike."""
    return _plain(text[:200])


@lru_cache(maxsize=2**13)  # Each header meets dozens of vocabularies.
def _plain(text: str) -> str:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    spelled = text.casefold().replace("%", " percent ").replace("°", "o")
    letters = unicodedata.normalize("NFKD", spelled)
    if not letters.isascii():
        letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    words = " ".join(re.findall(r"[^\W\d_]+|\d+", letters))
    return _RUN_TOGETHER.sub(_spaced, words)


def _spaced(found: re.Match[str]) -> str:
    """'tenureinmonths' is three words."""
    parts = _PARTS.findall(found[0])
    return " ".join(parts) if "".join(parts) == found[0] else found[0]


class Vocabulary:
    """Alternatives separated by spaces. In one, `_` joins words and `*` stands for any ending."""

    def __init__(self, *alternatives: str) -> None:
        self._alternatives = " ".join(alternatives)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        words = unicodedata.normalize("NFKD", self._alternatives)
        words = "".join(letter for letter in words if not unicodedata.combining(letter))
        either = "|".join(words.replace("*", r"\w*").split()).replace("_", " ?")
        return re.compile(rf"\b(?:{either})\b")

    def __or__(self, other: "Vocabulary") -> "Vocabulary":
        return Vocabulary(self._alternatives, other._alternatives)

    def within(self, text: str) -> bool:
        # Also in one case, as a header typed "cHurn" is not two words.
        return any(self._pattern.search(plain(form)) for form in {text, text.lower()})

    def match(self, text: str) -> bool:
        return any(self._pattern.fullmatch(plain(form)) for form in {text, text.lower()})

    def removed_from(self, text: str) -> str:
        return " ".join(self._pattern.sub("", plain(text)).split())


UNITS = {
    "hour": Vocabulary("hours? hrs? horas? stunden? heures?"),
    "day": Vocabulary("days? dias? tage? jours? giorn[oi] dag dagen день дн*"),
    "week": Vocabulary("weeks? wks? semanas? wochen? semaines? settiman[ae] weken недел*"),
    "month": Vocabulary("months? mos? mths? mes meses monate? mois mes[ei] maand maanden месяц*"),
    "quarter": Vocabulary("quarters? qtrs? trimestres? quartale?"),
    "year": Vocabulary("years? yrs? anos? jahre? annees? ans ann[oi] jaar jaren год* лет"),
}


def unit_in(header: str) -> str | None:
    found = [unit for unit, words in UNITS.items() if words.within(header)]
    return found[0] if len(found) == 1 else None


PERIOD = Vocabulary(
    "period[eo]?s? cycles? index offset nth age tenure elapsed since renewals? период"
)
DURATION = Vocabulary(
    "durations? spell tenure lifetime life_time lifespan survival surv(ival)?_time",
    "futime follow_up stime",
    "time_to_* [a-z]*_to_(churn|event|cancel*|death|exit) rfs_?time length_of_(stay|service)",
    "(account|subscription|membership)_(length|age) seniority (os|pfs|dfs|rfs)_time",
    "(years|months|weeks|days|time)_(at|with|in|of|as|on|spen[dt])_(the_)?"
    "(company|us|service|customer|member|book|subscription|business|study|network|force)",
    "(years|months|weeks|days|time)_(subscribed|stayed|employed|survived|observed|retained)",
    "(qtde_)?(anos|meses)_(na|en_la)_empresa(_atual)? tempo_(de_)?(empresa|casa)",
    "jahre_im_unternehmen",
    "duracao duracion duree durata dauer laufzeit verweildauer duur antiguedad antiguidade",
    "anciennete permanencia длительность срок стаж",
)
TIME = Vocabulary("time t stop t_stop exit end time_2 tempo tiempo temps zeit время stag")
NOT_DURATION = Vocabulary(
    "charges? fees? price cost value revenue amount spend income salary rate per avg average",
    "last promotion role manager working calls? min* usage contract id birth of_(week|month|year)",
    "start* sign* join* hire* created cohort entry trial session delay inactive ltv score",
    "mrr arr seats tickets? satisfaction balance sum_(assured|insured)",
)
ENTRY = Vocabulary("entry entered late_entry delayed_entry trunc* left_trunc* eintritt entrada")
ENTRY_BEFORE_STOP = Vocabulary("t_?start start start_time time_[01] t_0 enter begin from")
STOP = Vocabulary("t_?stop stop stop_time end end_time exit time_[12]? t_1 to")
COUNT = Vocabulary(
    "count count_star count_1 n cnt freq frequency f_0 col_\\d+ anzahl cantidad quantidade nombre",
    "(n|num|no|number)_(of_)?(rows|people|persons|customers|subscribers|patients|employees)",
    "(row|people|customer|subscriber)_count headcount people",
    "(distinct_)?(count|counta|count_?d|count_?unique|anzahl|cuenta|contagem|nombre)_(of_|von_|de_)?"
    "(distinct_)?([a-z]+_){0,2}(id|e_?mail|customers?|users?|members?|employees?|kunden?|clientes?)",
)
PEOPLE = Vocabulary(
    "users customers subscribers people persons members accounts clients patients employees",
    "viewers players installs signups sign_ups count n cnt num number total size weights?",
    "clientes usuarios kunden nutzer anzahl utilisateurs utenti",
)
SIZE = Vocabulary(
    "size initial starting started start new acquired base tamanho tamano grosse taille"
)
STILL_THERE = Vocabulary(
    "retained retention active remaining surviv* still returning alive percent pct"
)
SHARE = Vocabulary("percent* pct rate share ratio fraction")
MONEY = Vocabulary("revenue mrr arr amount spend sales price value fee gmv ltv")
MEASURE = Vocabulary(
    "age alter edad idade height bmi dose score nps rating grade level tier stage zip postcode",
    "salary wage pay income costs? charges? fees premium balance spent discount avg average mean",
    "median per seats tickets? calls? logins? visits? sessions? orders purchases children",
    "start begin from",
)
"""Numbers that describe a person, and do not count people."""
BILLED = MONEY | Vocabulary(
    "billed paid charged? invoiced payment umsatz betrag valor importe montant"
)
RECURRING = Vocabulary("monthly recurring total net subscription usd eur gbp in")
NEW = Vocabulary("new start* sign* join* hired?")
LEAVING = Vocabulary(
    "churn* left (?<!on\\s)leave(?!\\sof) leavers?",
    "attrit* exit* cancel* terminat* termd dead deaths? died deceased lost",
    "dismissed fired laid_off retired redundant expelled surrendered uninstalled",
    "quit resign* unsubscribed lapsed ended expired closed inactive deactivated failed failure",
    "relapse* recur recurrence arrest* drop_?out dropped turnover departed gone separated former",
    "subscription_deleted",
    "stopped abandon* baja inactiv[oa] inativ[oa] gekundigt kundigung abgewandert inaktiv tot",
    "resilie* inactif annule* decede opgezegd disdett[oa] obito muerto morto saiu отток ушел",
)
EVENT = Vocabulary("events? observed e d delta evento ereignis evenement событие")
CHANGED = Vocabulary(
    "renewed upgraded? downgraded? transferred migrated switched paused on_leave leave_of_absence"
)
"""Statuses under which a row ends though the person stays."""
ARRIVED = Vocabulary("new joined new_(hire|customer|member) future_start")
STAYING = CHANGED | Vocabulary(
    "active alive living censored retained stay* still* current existing subscribed ongoing",
    "survived employed open live running activ[oa] ativ[oa] aktiv actif actief attiv[oa]",
    "vivo vivant censurad[oa] zensiert активен activated trialing",
)
LEAVING_OR_STAYING = LEAVING | STAYING
NEGATION = Vocabulary("not no non never nicht nao")
STATUS = Vocabulary(
    "status state outcome fustat cens censor censoring estado situacao statut stato"
)
QUALIFIER = Vocabulary(
    "is has did was had flag label ind indicator yn y n bool binary value customer client user",
    "account subscription subscriber member membership employee employment vital os survival the",
    "overall company status event observed occurred",
)
NOT_EVENT = Vocabulary("reason score risk prob* predict* category date at rate count type")
YES = Vocabulary(
    "1 1_0+ true t yes y x si sim ja j oui wahr vrai verdadero verdadeiro vero да истина"
)
NO = Vocabulary("0 0_0+ false f no n nao nein nee non falsch faux falso нет ложь")
YES_OR_NO = YES | NO

START = Vocabulary(
    "start* begin* create[d]? creation",
    "sign_?up signed* join* hire* hiring regist* enrol* activat*",
    "subscribed opened acqui* install* first from since onboard* entry admi* diagnos* doj",
    "inception inicio ingreso entrada alta cadastro adesao contratacao beginn* eintritt*",
    "anmeld* debut inscription inizio",
    "vertragsbeginn souscription adhesion embauche начал*",
)
END = Vocabulary(
    "end ends ended ending enddate cancel* churn* terminat* term left leav* exit* closed stop*",
    "unsubscribed deactivat* expir* separat* resign* depart* death until to finish* deleted lost",
    "quit attrition lapsed? drop_?out died deceased",
    "fim fin baja saida termino ende enddatum vertragsende kundig* gekundigt austritt* resiliation",
    "demissao desligamento fine einddatum оконч* конец",
)
BEGINNING = Vocabulary("start* begin* from inicio debut inizio")
BOUND = BEGINNING | Vocabulary("end ends ending to until fin fim ende fine")
FINAL = Vocabulary("end ended churn churned")
SUBSCRIBED = Vocabulary("(subscription|membership)_date")
BIRTH = Vocabulary("birth* dob born geburt* nacimiento nascimento naissance nascita geboorte*")
NEUTRAL = Vocabulary(
    "dates? time timestamp datetime at on in day dt ts utc local of the effective actual",
    "subscriptions? subs? customers? clients? members? membership users? accounts? employees?",
    "employment service company fecha data datum de del do da di d дата",
)
"""Words that make a header no less plain."""
SNAPSHOT = Vocabulary("period[eo]?s? snapshot as_of fy ym yyyymm yearmonth период")
AT_RISK = Vocabulary("at_risk n_risk risk_set exposed entering (at_)?start beginning opening")
ROW_NUMBER = Vocabulary("row_?names? row index unnamed_0 column_1 x")
PLANNED = Vocabulary("contract plan planned expected scheduled expir*")
NO_END = Vocabulary("no present now today infinity never")
LAST_SEEN = Vocabulary("last latest ultim[oa] letzte* derniere?")
LAST_CHANGE = Vocabulary("status update[d]? modified changed?")
WORK = Vocabulary("work* employment service")
DEATH = Vocabulary("death died deceased")
FOLLOW_UP = Vocabulary("follow* fu contact known visit")
SIDE_DATE = Vocabulary("trial period term_(start|end) current next review updated modified")
DATE = Vocabulary("date* time* at on day ts dt data fecha datum дата created start end")
SALE_OR_VISIT = Vocabulary(
    "orders? invoice_(no|id|number) transactions? purchases? lineitem sku shipping fulfil*",
    "financial_status session_(id|start)",
)
ACTIVITY = Vocabulary(
    "event activity order purchase transaction invoice payment visit login session timestamp"
)
PERSON = Vocabulary(
    "customer* cust user* client* member* subscriber* account* employee* emp person patient",
    "visitor player buyer donor tenant device distinct uid e_?mail subject",
    "usuario kunde* nutzer* klant*",
    "(cust|emp|person|patient|visitor|player|buyer|donor|tenant|device)_id",
    "utilisateur клиент* пользовател* сотрудник* табельныи",
)
FIRST_NAME = Vocabulary(
    "(employee_|customer_|member_|legal_)?(first|given|fore)_names? first vorname nombres? prenom",
    "nome voornaam имя",
)
LAST_NAME = Vocabulary(
    "(employee_|customer_|member_|legal_)?(last|family|sur)_name last nachname apellidos? nom",
    "sobrenome cognome achternaam фамилия",
)
SOMEONE_ELSE = Vocabulary(
    "manager supervisor mgr referr(er|ed_by|ing) (created|modified)_by (agent|broker|owner)_e_?mail"
)
ACCOUNT = Vocabulary("account* e_?mail device")
STAFF_OR_PATIENT = Vocabulary("employee* emp person patient worker subject donor")
ID = Vocabulary("id uuid guid key number no nr num code codigo userid customerid pid номер")
COHORT = Vocabulary("cohort* kohorte* coorte safra когорта")
GROUP = Vocabulary("groups? segments? grupo gruppe groupe segmento gruppo группа")
TOTAL = Vocabulary(
    "(grand_|sub_?)?totals? totale? total_[a-z]+ sum summe gesamt* overall итого всего",
    "all all_(users|cohorts|customers) (weighted_)?(average|avg|mean)(_[a-z]+)? median",
    "moyenne durchschnitt",
)
