"""What the headers and labels of cohort tables say."""

from kmcore.inputs.text.vocabulary import Vocabulary

SUMMARY = Vocabulary(
    "(grand_|sub_?)?totals? totale?s? totaux totaal subtotaal sous_total sum summe suma soma somme",
    "zwischensumme gesamt* insgesamt ergebnis overall combined итого всего razem 合計 合计 总计",
    "all alle todos todas tous toutes tutti average avg mean median moyenne durchschnitt*",
    "mittelwert promedio gemiddeld* среднее 平均",
)
OF_A_SUMMARY = Vocabulary(
    "weighted simple general geral generale grand of for the per by cohorts? ytd result periods?"
)
"""Words that leave 'Total' a total, as 'Total Care' need not be."""
RATE = Vocabulary(
    "percent* pct rate share ratio fraction retention retencion retencao taux tasa taxa quote",
    "anteil prozent* pourcent* porcent*",
)
REVENUE = Vocabulary(
    "revenues? rev mrr arr nrr ndr grr sales gmv bookings billings dollars? usd eur gbp",
    "umsatz* erlos* receitas? faturamento ingresos facturacion revenus? chiffre_d_affaires",
    "ricavi fatturato omzet выручка",
)
HEADS = Vocabulary(
    "profiles? logos? subscriptions? subs buyers donors students visitors devices hires",
    "neukunden abonnent* mitglieder abonnes suscriptores assinantes clienti klanten",
)
"""People, beyond the words that other shapes know."""
AT_START = Vocabulary(
    "size initial* starting started start beginning opening original new acquired base baseline",
    "tamanho tamano grosse taille inicial* anfang* startwert kohortengrosse neu nuevos novos",
    "nouveaux effectif",
)
BASE = Vocabulary("size total eligible due base exposed at_risk")
"""Those out of whom some are still there."""
PLANNED = Vocabulary("target budget forecast goal benchmark expected")
METRIC = Vocabulary("(metric|measure|kpi|indicator)(_names?)?")
EARLIER = Vocabulary(
    "before pre prior earlier older until legacy vor bis avant antes anterior* prima"
)
COUNTED_IN_TIME = Vocabulary("c batch wave intake class sprint vintage welle vague turma jahrgang")
"""With a number, these may be successive cohorts. 'Tier 1' and 'Plan 2' are not."""
AROUND_A_TIME = Vocabulary(
    "cohort* kohorte* coorte safra class of de del du der the from to through thru bis au al a",
    "ate starting beginning commencing ending ended joined signups? sign_ups? acquired in wc w_c",
    "st nd rd th er cy г mon tue wed thu fri sat sun",
)
MONTHS = (
    "january januar janvier janeiro januari enero gennaio janner январь января styczen",
    "february februar fevrier fevereiro februari febrero febbraio февраль февраля luty",
    "march marz maerz mrz mars marco maart mrt marzo marts март марта marzec",
    "april avril abril aprile апрель апреля kwiecien",
    "may mai maio mei mayo maggio maj маи мая",
    "june juni juin junho junio giugno июнь июня czerwiec",
    "july juli juillet julho julio luglio июль июля lipiec",
    "august aout agosto augustus augusti август августа sierpien",
    "september septembre setembro septiembre settembre сентябрь сентября wrzesien",
    "october oktober octobre outubro octubre ottobre октябрь октября pazdziernik",
    "november novembre novembro noviembre ноябрь ноября listopad",
    "december dezember decembre dezembro diciembre dicembre декабрь декабря grudzien",
)
"""In lower case and without accents."""
